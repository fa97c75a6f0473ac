#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {
namespace {

/// Some stepping of pointers always remains.
constexpr double removable_share = 0.8;

/// The compiler vectorized it, but could not see through the indices, and loads element by element.
bool assembles_vectors(const HotCode& code) {
  const quality::Quality& quality = code.quality;
  return code.vector_bits() > 0 && quality.mix.shuffles > 0 && quality.strides.indirect == 0 &&
         quality.strides.unknown > quality.strides.one + quality.strides.n;
}

/// With plain indices, each vector is one load. Its elements need not start at a cache line.
double core_cycles_with_whole_loads(const HotCode& code) {
  constexpr double unaligned_cost = 2;
  std::vector<const isa::Instruction*> path = code.path;
  std::erase_if(path,
                [](const isa::Instruction* step) { return step->operation == isa::Operation::shuffle; });
  const CoreChange change{.loop = {.vectorize = pipeline::Vectorize::everything,
                                   .vector_bits = code.vector_bits(),
                                   .without_scalar_integer = true}};
  return unaligned_cost * core_cycles_if(code, change, path);
}

}  // namespace

Finding scalar_integer(const HotCode& code, const Forecast& forecast) {
  const quality::Quality& quality = code.quality;
  const double extra = quality.mix.scalar_integer - quality.strides.one - quality.strides.n - 2;
  // No simpler index would take an integer division along.
  if (!code.is_innermost() || quality.flops == 0 || quality.mix.calls > 0.1 || extra < 3 ||
      extra < 0.25 * quality.instructions || quality.bottleneck == pipeline::Bottleneck::divider)
    return std::nullopt;
  Budget after =
      partly(forecast.now(), forecast.with({.loop = {.without_scalar_integer = true}}), removable_share);
  if (assembles_vectors(code)) after.core = std::min(after.core, core_cycles_with_whole_loads(code));
  return forecasting(
      {.title = "Simplify the index arithmetic",
       .evidence = fmt::format("{} of its {} are scalar integer work, mostly to compute addresses.",
                               about(quality.mix.scalar_integer), about(quality.instructions, "instruction")),
       .cure = code.toolchain.is_fortran()
                   ? "Compute what does not change before the loop, and pass arrays as `contiguous` or with "
                     "explicit shape."
                   : "Compute what does not change before the loop, keep sizes and pointers in local "
                     "variables, and index with a plain `long` counter."},
      forecast, after);
}

}  // namespace loopglass::advice
