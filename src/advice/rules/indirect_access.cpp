#include "advice/rules.h"

namespace loopglass::advice {

Finding indirect_access(const HotCode& code, const Forecast& forecast) {
  if (!code.is_innermost() || code.quality.strides.indirect == 0 || !code.regular_callees().empty())
    return std::nullopt;
  const std::optional<double> measured = forecast.measured_cycles();
  // Only measured cycles tell scattered indices from orderly ones.
  if (!measured || !forecast.waits_for_memory()) return std::nullopt;

  std::vector<LinkAddress> accesses;
  for (const dataflow::Stream& stream : code.quality.streams) {
    if (stream.stride == dataflow::Stride::indirect)
      accesses.insert(accesses.end(), stream.accesses.begin(), stream.accesses.end());
  }
  Budget after = forecast.now();
  after.memory = forecast.contiguous_memory_cycles();
  // A gather of neighbours is slower than a stream too, and no order would help it.
  if (forecast.speedup(after) < 2) return std::nullopt;
  return forecasting({.title = "Order the data as the loop visits them",
                      .evidence = fmt::format(
                          "It reaches its data{} through indices or pointers that it loads, and misses the "
                          "cache: an iteration takes {} where the core needs {}.",
                          code.on_lines(accesses), about(*measured, "cycle"), about(code.quality.cycles)),
                      .cure = "Sort the indices, or renumber the data so that successive iterations touch "
                              "neighbours. The gain is that of a perfect order.",
                      .is_ceiling = true},
                     forecast, after);
}

}  // namespace loopglass::advice
