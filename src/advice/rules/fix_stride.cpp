#include "advice/rules.h"

#include <algorithm>

#include "support/text.h"

namespace loopglass::advice {
namespace {

/// With more, the strided streams are a small part of its traffic.
constexpr double most_line_use_pct = 45;
/// Tiles make shorter runs than whole rows do, so they win only this much of what a new order would.
constexpr double tiling_share = 0.8;

Proposal cure_for(const HotCode& code, bool is_in_structures, bool some_are_contiguous) {
  const bool is_fortran = code.toolchain.is_fortran();
  if (is_in_structures) {
    return {.title = "Give each field an array of its own",
            .cure =
                "Store what the loop uses side by side: an array for each field, in place of an array of "
                "structures."};
  }
  if (some_are_contiguous) {
    return {.title = "Work in tiles, or transpose the strided array",
            .cure =
                "Its other arrays are contiguous, so swapping the loops would only move the problem. "
                "Transpose the strided array, or cut both loops into tiles of about 32 by 32."};
  }
  return {.title = "Swap the loops",
          .cure = is_fortran ? "Swap the loops so that the innermost runs over the first index: Fortran "
                               "stores arrays by columns."
                             : "Swap the loops so that the innermost runs over the last index: C and C++ "
                               "store arrays by rows."};
}

}  // namespace

Finding fix_stride(const HotCode& code, const Forecast& forecast) {
  if (!code.is_innermost() || !code.regular_callees().empty()) return std::nullopt;
  std::vector<LinkAddress> accesses;
  double step_bytes = 0;
  double wasteful = 0;
  for (const dataflow::Stream& stream : code.quality.streams) {
    if (!wastes_lines(code, stream)) continue;
    ++wasteful;
    step_bytes = std::max(step_bytes, element_step_bytes(code, stream));
    accesses.insert(accesses.end(), stream.accesses.begin(), stream.accesses.end());
  }
  const std::optional<double>& use_pct = code.loop->observed->cache_line_use_pct;
  if (wasteful == 0 || use_pct > most_line_use_pct) return std::nullopt;

  const bool is_mixed = code.quality.strides.one >= wasteful;
  const bool is_in_structures = step_bytes <= longest_structure_bytes && !code.loop->parent;
  Proposal proposal = cure_for(code, is_in_structures, is_mixed);
  proposal.evidence =
      fmt::format("{}{} step{} by up to {} an iteration", about(wasteful, "array"), code.on_lines(accesses),
                  wasteful == 1 ? "s" : "", readable_bytes(step_bytes));
  proposal.evidence +=
      use_pct ? fmt::format(", so it uses {:.0f}% of the cache lines that it fetches.", *use_pct) : ".";

  CoreChange change = is_mixed ? CoreChange() : vectorized_by_present_flags(code);
  change.loop.unit_strides = true;
  Budget after = forecast.with(change);
  after.core = std::min(after.core, forecast.now().core);
  after.memory = forecast.contiguous_memory_cycles(is_in_structures ? use_pct.value_or(100) / 100 : 1);
  return forecasting(proposal, forecast,
                     is_mixed && code.loop->parent ? partly(forecast.now(), after, tiling_share) : after);
}

}  // namespace loopglass::advice
