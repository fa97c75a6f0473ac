#include "advice/rules.h"

#include <algorithm>

#include "support/text.h"

namespace loopglass::advice {
namespace {

/// Where a nest does nothing but run this loop, its order is the user's to choose.
bool is_all_of_its_nest(const HotCode& code) {
  return code.loop->parent && code.is_users() &&
         code.timing.times.cpu_time_s >= 0.8 * code.outermost_loop().inclusive->times.cpu_time_s;
}

}  // namespace

Finding memory_bound(const HotCode& code, const Forecast& forecast) {
  if (!code.is_innermost() || !forecast.waits_for_memory() || forecast.level_name() == "L2")
    return std::nullopt;
  if (forecast.runs_at_its_roof() && code.figures.roofline->roof == "compute") return std::nullopt;
  // Wasted lines and scattered accesses have better cures.
  const auto is_irregular = [&](const dataflow::Stream& stream) {
    return wastes_lines(code, stream) || stream.stride == dataflow::Stride::indirect;
  };
  if (std::ranges::any_of(code.quality.streams, is_irregular)) return std::nullopt;

  std::string evidence = fmt::format("It waits for {}", level_phrase(forecast.level_name()));
  if (const auto& observed = code.loop->observed; observed && observed->footprint_bytes) {
    evidence += fmt::format(": its data span {} {}", observed->footprint_is_partial ? "at least" : "about",
                            readable_bytes(static_cast<double>(*observed->footprint_bytes)));
  }
  if (const std::optional<double> measured = forecast.measured_cycles()) {
    evidence += fmt::format(", and an iteration takes {} where the core needs {}", about(*measured, "cycle"),
                            about(code.quality.cycles));
  }
  if (forecast.reread_share() >= 0.3 && is_all_of_its_nest(code)) {
    Budget after = forecast.now();
    after.memory = forecast.blocked_memory_cycles();
    return forecasting(
        {.title = "Reuse the data while they are in the cache",
         .evidence = fmt::format(
             "{}. Within one call of its loop nest, at least {:.0f}% of what it reads was read before.",
             evidence, 100 * forecast.reread_share()),
         .cure =
             "If the results allow it, reorder the outer loops or cut them into blocks, so that all passes "
             "over a part that fits the L2 cache follow each other."},
        forecast, after);
  }
  // The gain is the share of the traffic that the user can save, which the binary does not show.
  return Proposal{.title = "Move less data",
                  .evidence = evidence + ". Faster arithmetic would gain little.",
                  .cure =
                      "Its time falls only with the bytes that it moves: fuse it with loops over the same "
                      "arrays, work on blocks that fit the cache, or store the data in a smaller type."};
}

}  // namespace loopglass::advice
