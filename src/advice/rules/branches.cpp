#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {
namespace {

/// Without branches, every block of the body runs in every iteration. What two ways both do, such as the
/// store of the result, is done once.
std::vector<const isa::Instruction*> all_blocks_in_a_row(const HotCode& code) {
  std::vector<const isa::Instruction*> row;
  const flow::FunctionFlow& flow = code.function.code->flow;
  for (const flow::BlockId block : flow.forest.loops[code.loop->flow_loop].own_blocks) {
    const std::size_t of_other_blocks = row.size();
    for (const isa::Instruction& instruction : flow.graph.instructions_of(block)) {
      const auto is_same = [&](const isa::Instruction* other) {
        return instruction.flops == 0 && std::ranges::equal(other->bytes, instruction.bytes);
      };
      if (instruction.control == isa::Control::next &&
          std::ranges::none_of(std::span(row).first(of_other_blocks), is_same))
        row.push_back(&instruction);
    }
  }
  return row;
}

std::vector<LinkAddress> inner_branches(const HotCode& code) {
  std::vector<LinkAddress> addresses;
  for (const isa::Instruction* instruction : code.path) {
    if (instruction->control == isa::Control::branch) addresses.push_back(instruction->address);
  }
  if (!addresses.empty()) addresses.pop_back();
  return addresses;
}

}  // namespace

Finding branches(const HotCode& code, const Forecast& forecast) {
  if (!code.is_innermost() || !code.quality.dependences || code.quality.dependences->data_branches < 0.5 ||
      !code.regular_callees().empty())
    return std::nullopt;
  const Toolchain& toolchain = code.toolchain;
  // The only branch may be the test that lets a square root set errno.
  if (code.has(isa::Operation::square_root) && !toolchain.is_on(Switch::no_math_errno) &&
      code.quality.dependences->data_branches < 1.5)
    return std::nullopt;
  const bool can_vectorize = iterations_are_independent(code) && code.vector_bits() == 0 &&
                             code.carried() != dataflow::Carried::floating_reduction;
  const bool mispredicts = forecast.mispredicts();
  if (!mispredicts && !can_vectorize) return std::nullopt;

  Budget after = forecast.now();
  if (mispredicts) after.stalls = 0;
  after.core = core_cycles_if(code, can_vectorize ? vectorized_for_this_cpu(code) : CoreChange(),
                              all_blocks_in_a_row(code));

  std::string evidence = fmt::format(
      "{} an iteration{} depend{} on the data", about(code.quality.dependences->data_branches, "branch"),
      code.on_lines(inner_branches(code)), about(code.quality.dependences->data_branches) == "1" ? "s" : "");
  evidence +=
      mispredicts
          ? fmt::format(", and an iteration takes {} where the core needs {}: the CPU often guesses wrong.",
                        about(*forecast.measured_cycles(), "cycle"), about(code.quality.cycles))
          : ", which keeps the loop scalar.";
  const std::string flags = can_vectorize ? toolchain.flags_for({Switch::vectorize, Switch::no_trapping_math,
                                                                 Switch::native_cpu, Switch::widest_vectors})
                                          : "";
  return forecasting(
      {.title = "Replace branches by selections",
       .evidence = evidence,
       .cure = fmt::format("Compute both sides and select the result with {}, so that every load and store "
                           "is unconditional{}.",
                           toolchain.is_fortran() ? "`merge`" : "`? :`", and_build_with(flags)),
       .flags_with_edit = flags},
      forecast, after);
}

}  // namespace loopglass::advice
