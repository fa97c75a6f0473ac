#include "advice/rules.h"

namespace loopglass::advice {
namespace {

/// Some stepping of pointers always remains.
constexpr double removable_share = 0.8;

}  // namespace

Finding scalar_integer(const HotCode& code, const Forecast& forecast) {
  const quality::Quality& quality = code.quality;
  const double extra =
      quality.mix.scalar_integer - quality.strides.one - quality.strides.n - quality.strides.unknown - 2;
  if (!code.is_innermost() || quality.flops == 0 || quality.mix.calls > 0.1 || extra < 3 ||
      extra < 0.25 * quality.instructions)
    return std::nullopt;
  return forecasting(
      {.title = "Simplify the index arithmetic",
       .evidence = fmt::format("{} of its {} are scalar integer work, mostly to compute addresses.",
                               about(quality.mix.scalar_integer), about(quality.instructions, "instruction")),
       .cure = code.toolchain.is_fortran()
                   ? "Compute what does not change before the loop, and pass arrays as `contiguous` or with "
                     "explicit shape."
                   : "Compute what does not change before the loop, keep sizes and pointers in local "
                     "variables, and index with a plain `long` counter."},
      forecast,
      partly(forecast.now(), forecast.with({.loop = {.without_scalar_integer = true}}), removable_share));
}

}  // namespace loopglass::advice
