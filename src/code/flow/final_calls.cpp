#include "code/flow/final_calls.h"

#include <algorithm>
#include <numeric>

#include "code/binary/names.h"
#include "code/flow/slices.h"

namespace loopglass::flow {
namespace {

using isa::Control;

// A function that only reports an error and stops is short, and few steps from the library.
constexpr std::uint64_t max_callee_bytes = 4096;
constexpr unsigned max_call_depth = 4;
constexpr std::size_t max_callees = 1000;

/// The callee, or the slot that holds its address; empty if that is in a register.
std::optional<LinkAddress> callee_of(const isa::Instruction& call) {
  if (call.control == Control::call) return call.target;
  if (!call.access || call.access->base != isa::no_register || call.access->index != isa::no_register)
    return std::nullopt;
  return LinkAddress{static_cast<std::uint64_t>(call.access->displacement)};
}

enum class Sequel : std::uint8_t {
  own_code,     // Only the call leads there, so the compiler expects it to return.
  shared_code,  // It may have been put there by chance.
  nothing,      // No call that returns can be followed by this.
};

Sequel sequel_of(const Graph& graph, std::uint32_t call, const std::vector<bool>& is_root) {
  std::uint32_t next = call + 1;
  const auto follows = [&] {
    return next < graph.instructions.size() &&
           graph.instructions[next - 1].end() == graph.instructions[next].address;
  };
  while (follows() && graph.instructions[next].operation == isa::Operation::nop) ++next;
  if (!follows()) return Sequel::nothing;
  const BlockId block = graph.block_of(next);
  if (graph.blocks[block].first != next) return next == call + 1 ? Sequel::own_code : Sequel::shared_code;
  return is_root[block] ? Sequel::nothing : Sequel::shared_code;
}

}  // namespace

bool FinalCalls::find(const binary::Function& function, const Graph& graph, Connections& connections) {
  std::vector<bool> is_root(graph.blocks.size());
  for (const BlockId root : graph.roots) is_root[root] = true;
  const std::size_t known = connections.final_calls.size();
  std::set<LinkAddress> final_callees;
  std::vector<std::pair<LinkAddress, LinkAddress>> doubtful;  // Calls and their callees.
  for (std::uint32_t index = 0; index < graph.instructions.size(); ++index) {
    const isa::Instruction& call = graph.instructions[index];
    if (!call.is_call()) continue;
    const std::optional<LinkAddress> callee = callee_of(call);
    const Sequel sequel = sequel_of(graph, index, is_root);
    // Hand-written code calls its own labels, and runs on into the next function.
    if (callee && *callee != function.entry && contains(function, *callee)) continue;
    if (sequel == Sequel::nothing || (callee && binary::never_returns(code_.module.callee_symbol(*callee))))
      connections.final_calls.insert(call.address);
    if (callee && sequel == Sequel::nothing) final_callees.insert(*callee);
    if (callee && sequel == Sequel::shared_code) doubtful.emplace_back(call.address, *callee);
  }
  for (const auto& [call, callee] : doubtful)
    if (final_callees.contains(callee) || never_returns(callee, 0)) connections.final_calls.insert(call);
  return connections.final_calls.size() > known;
}

bool FinalCalls::never_returns(LinkAddress callee, unsigned depth) {
  if (binary::never_returns(code_.module.callee_symbol(callee))) return true;
  const binary::Function* function = code_.module.function_at(callee);
  if (function == nullptr) {
    callee = code_.module.pointer_at(callee).value_or(callee);
    function = code_.module.function_at(callee);
  }
  if (function == nullptr || function->entry != callee || depth > max_call_depth ||
      verdicts_.size() > max_callees)
    return false;
  // It counts as returning while it is examined, which ends recursion.
  const auto [verdict, is_new] = verdicts_.try_emplace(callee, false);
  if (is_new)
    verdict->second = function->kind == binary::FunctionKind::stub ? stub_never_returns(*function, depth)
                                                                   : has_no_way_out(*function, depth);
  return verdict->second;
}

bool FinalCalls::has_no_way_out(const binary::Function& function, unsigned depth) {
  for (const AddressRange& range : function.ranges) {
    if (range.size() > max_callee_bytes) return false;
    bool runs_on = true;
    for (LinkAddress address = range.begin; address < range.end;) {
      const auto instruction = code_.decoder.decode(code_.module.bytes_at(address), address);
      if (!instruction || instruction->control == Control::ret ||
          instruction->control == Control::indirect_jump)
        return false;
      const bool jumps = instruction->control == Control::jump || instruction->control == Control::branch;
      if (jumps && !contains(function, instruction->target) && !never_returns(instruction->target, depth + 1))
        return false;
      if (instruction->operation != isa::Operation::nop)
        runs_on = instruction->control == Control::next || instruction->control == Control::branch;
      address = instruction->end();
    }
    if (runs_on) return false;
  }
  return true;
}

/// A library calls its own exported functions through stubs.
bool FinalCalls::stub_never_returns(const binary::Function& stub, unsigned depth) {
  const Graph graph = [&] {
    Graph made{.instructions = sweep(code_, stub)};
    connect_blocks(made, {.entries = {stub.entry}});
    return made;
  }();
  if (graph.blocks.empty() || graph.last_instruction_of(0).control != Control::indirect_jump) return false;
  std::vector<std::uint32_t> path(graph.blocks[0].count);
  std::iota(path.begin(), path.end(), 0);
  Slicer slicer(code_, graph);
  slicer.follow(path);
  const Expression target = slicer.jump_target();
  return target.factor == 0 && never_returns({target.constant}, depth + 1);
}

}  // namespace loopglass::flow
