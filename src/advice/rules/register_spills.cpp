#include "advice/rules.h"

namespace loopglass::advice {
namespace {

/// Split loops pass some values through arrays, and so win back only this much.
constexpr double splitting_share = 0.9;

}  // namespace

Finding register_spills(const HotCode& code, const Forecast& forecast) {
  const quality::InstructionMix& mix = code.quality.mix;
  // Calls force values onto the stack, whatever the loop's size.
  if (!code.is_innermost() || mix.calls > 0.1 || mix.spills + mix.reloads < 0.1 * code.quality.instructions ||
      mix.spills + mix.reloads < 6)
    return std::nullopt;
  Budget after = forecast.with({.loop = {.without_spills = true}, .values_stay_in_registers = true});
  if (!forecast.mispredicts()) after.stalls = 0;
  return forecasting(
      {.title = "Split the loop to free registers",
       .evidence = fmt::format(
           "It has more live values than registers: {} and {} an iteration go to the stack, of {}.",
           about(mix.spills, "store"), about(mix.reloads, "load"),
           about(code.quality.instructions, "instruction")),
       .cure = "Split it into loops that each use fewer arrays and temporaries."},
      forecast, partly(forecast.now(), after, splitting_share));
}

}  // namespace loopglass::advice
