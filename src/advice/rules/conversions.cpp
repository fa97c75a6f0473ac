#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {

Finding conversions(const HotCode& code, const Forecast& forecast) {
  const quality::Quality& quality = code.quality;
  const auto is_single = [](const dataflow::Stream& stream) {
    return stream.stride != dataflow::Stride::zero && stream.element_bytes == 4;
  };
  const auto changes_precision = [](const isa::Instruction* instruction) {
    bool uses_integer_register = false;
    isa::RegisterSet operands = instruction->writes;
    if (!instruction->access) operands |= instruction->reads;
    operands.for_each([&](isa::Register reg) { uses_integer_register |= isa::is_general(reg); });
    return instruction->operation == isa::Operation::convert && !uses_integer_register;
  };
  if (code.loop == nullptr || quality.flop_mix.double_precision == 0 ||
      std::ranges::none_of(quality.streams, is_single) ||
      std::ranges::count_if(code.path, changes_precision) < 2) {
    return std::nullopt;
  }

  Budget after = forecast.with({.loop = {.without_conversions = true}});
  // In single precision a vector holds twice the elements, and needs no halves taken apart and joined.
  if (code.vector_bits() > 0) after.core *= 0.5 * (1 - quality.mix.shuffles / quality.instructions);
  const std::string flag =
      code.toolchain.is_fortran() ? "" : code.toolchain.flags_for({Switch::single_precision_constants});
  return forecasting(
      {.title = "Compute in single precision throughout",
       .evidence = fmt::format(
           "Its arrays are single precision, but it computes in double: {} an iteration{}.",
           about(quality.mix.conversions, "conversion"), code.on_lines_of(isa::Operation::convert)),
       .cure = fmt::format(
           "Make its constants and temporaries single precision too: {}{}.{}",
           code.toolchain.is_fortran() ? "`0.5`, not `0.5d0`" : "`0.5f`, not `0.5`, and `sqrtf`, not `sqrt`",
           flag.empty() ? "" : fmt::format("; `{}` does so for all constants", flag), changes_rounding)},
      forecast, after);
}

}  // namespace loopglass::advice
