#include "advice/rules.h"

#include <algorithm>

#include "support/text.h"

namespace loopglass::advice {
namespace {

/// A step shorter than this is a field of a structure, and a longer one a row of a matrix.
constexpr std::int64_t longest_structure_bytes = 256;
/// Tiles make shorter runs than whole rows do, so they win only this much of what a new order would.
constexpr double tiling_share = 0.8;

Proposal cure_for(const HotCode& code, std::int64_t step_bytes, bool some_are_contiguous) {
  const bool is_fortran = code.toolchain.is_fortran();
  if (step_bytes <= longest_structure_bytes && !code.loop->parent) {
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
  const unsigned line_bytes = code.module.cpu->cache_line_bytes();
  std::vector<LinkAddress> accesses;
  std::int64_t step_bytes = 0;
  double wasteful = 0;
  for (const quality::Stream& stream : code.quality.streams) {
    if (!wastes_lines(stream, line_bytes)) continue;
    ++wasteful;
    step_bytes = std::max(step_bytes, std::abs(*stream.step_bytes));
    accesses.insert(accesses.end(), stream.accesses.begin(), stream.accesses.end());
  }
  if (wasteful == 0) return std::nullopt;

  const bool is_mixed = code.quality.strides.one >= wasteful;
  Proposal proposal = cure_for(code, step_bytes, is_mixed);
  proposal.evidence =
      fmt::format("{}{} step{} by up to {} an iteration", about(wasteful, "array"), code.on_lines(accesses),
                  wasteful == 1 ? "s" : "", readable_bytes(static_cast<double>(step_bytes)));
  const std::optional<double> use_pct =
      code.loop->observed ? code.loop->observed->cache_line_use_pct : std::nullopt;
  proposal.evidence +=
      use_pct ? fmt::format(", so it uses {:.0f}% of the cache lines that it fetches.", *use_pct) : ".";

  CoreChange change = is_mixed ? CoreChange() : vectorized_by_present_flags(code);
  change.loop.unit_strides = true;
  Budget after = forecast.with(change);
  after.core = std::min(after.core, forecast.now().core);
  after.memory = forecast.contiguous_memory_cycles();
  return forecasting(proposal, forecast,
                     is_mixed && code.loop->parent ? partly(forecast.now(), after, tiling_share) : after);
}

}  // namespace loopglass::advice
