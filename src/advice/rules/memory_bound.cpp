#include "advice/rules.h"

#include <algorithm>

#include "support/text.h"

namespace loopglass::advice {

Finding memory_bound(const HotCode& code, const Forecast& forecast) {
  if (!code.is_innermost() || !forecast.waits_for_memory() || forecast.level_name() == "L2")
    return std::nullopt;
  // Wasted lines and scattered accesses have better cures.
  const auto is_irregular = [&](const quality::Stream& stream) {
    return wastes_lines(code, stream) || stream.stride == quality::Stride::indirect;
  };
  if (std::ranges::any_of(code.quality.streams, is_irregular)) return std::nullopt;

  std::string evidence = fmt::format("It waits for {}", level_phrase(forecast.level_name()));
  if (const auto& observed = code.loop->observed; observed && observed->footprint_bytes) {
    evidence += fmt::format(": its data span about {}",
                            readable_bytes(static_cast<double>(*observed->footprint_bytes)));
  }
  if (const std::optional<double> measured = forecast.measured_cycles()) {
    evidence += fmt::format(", and an iteration takes {} where the core needs {}", about(*measured, "cycle"),
                            about(code.quality.cycles));
  }
  // The gain is the share of the traffic that the user can save, which the binary does not show.
  return Proposal{.title = "Move less data",
                  .evidence = evidence + ". Faster arithmetic would gain little.",
                  .cure =
                      "Its time falls only with the bytes that it moves: fuse it with loops over the same "
                      "arrays, work on blocks that fit the cache, or store the data in a smaller type."};
}

}  // namespace loopglass::advice
