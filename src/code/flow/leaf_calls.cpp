#include "code/flow/leaf_calls.h"

#include <map>
#include <optional>

namespace loopglass::flow {
namespace {

using isa::Control;

/// A longer function seldom spares a register.
constexpr std::uint64_t max_leaf_bytes = 1024;

bool stays_within(const binary::Function& function, const isa::Instruction& instruction) {
  const bool jumps = instruction.control == Control::jump || instruction.control == Control::branch;
  return jumps ? contains(function, instruction.target)
               : instruction.control == Control::next || instruction.control == Control::ret;
}

/// Empty if the callee may run code that is not seen here.
std::optional<isa::RegisterSet> scratch_written_by(const Code& code, LinkAddress callee) {
  const binary::Function* function = code.module.function_at(callee);
  if (function == nullptr || function->entry != callee || function->ranges.size() != 1 ||
      function->ranges.front().size() > max_leaf_bytes)
    return std::nullopt;
  isa::RegisterSet written;
  bool runs_on = true;
  for (LinkAddress address = callee; address < function->ranges.front().end;) {
    const std::optional<isa::Instruction> step = code.decoder.decode(code.module.bytes_at(address), address);
    if (!step || step->operation == isa::Operation::unknown || !stays_within(*function, *step))
      return std::nullopt;
    step->writes.for_each([&](isa::Register reg) {
      if (code.decoder.convention().clobbered_by_calls.contains(reg)) written.insert(reg);
    });
    if (step->operation != isa::Operation::nop)
      runs_on = step->control == Control::next || step->control == Control::branch;
    address = step->end();
  }
  return runs_on ? std::nullopt : std::optional(written);
}

}  // namespace

void narrow_leaf_calls(const Code& code, FunctionFlow& flow) {
  std::map<LinkAddress, std::optional<isa::RegisterSet>> by_callee;
  for (const Loop& loop : flow.forest.loops) {
    for (const BlockId id : loop.own_blocks) {
      const Block& block = flow.graph.blocks[id];
      for (isa::Instruction& call : std::span(flow.graph.instructions).subspan(block.first, block.count)) {
        if (call.control != Control::call) continue;
        const auto [entry, is_new] = by_callee.try_emplace(call.target);
        if (is_new) entry->second = scratch_written_by(code, call.target);
        if (!entry->second) continue;
        call.writes |= *entry->second;
        call.writes_include_callee = true;
      }
    }
  }
}

}  // namespace loopglass::flow
