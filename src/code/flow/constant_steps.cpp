#include "code/flow/constant_steps.h"

#include <array>
#include <set>

#include "code/flow/values.h"

namespace loopglass::flow {
namespace {

using isa::Assignment;

/// The general registers that hold the same value whenever one place is reached.
class Constants {
 public:
  bool empty() const { return known_.empty(); }

  std::optional<Value> value_of(const isa::Term& term) const {
    if (term.factor == 0) return Value{};
    if (term.from_memory || !known_.contains(term.reg)) return std::nullopt;
    return cut({values_[term.reg]}, term.bits, term.sign_extends) * known(term.factor);
  }

  void run(const isa::Instruction& instruction, const isa::Convention& convention) {
    if (known_.empty() && instruction.assignments().empty()) return;
    std::array<std::optional<Value>, std::tuple_size_v<decltype(instruction.assignment_slots)>> results;
    const auto assignments = instruction.assignments();
    for (std::size_t index = 0; index < assignments.size(); ++index)
      results[index] = result_of(assignments[index]);
    if (instruction.operation == isa::Operation::unknown) known_ = {};
    if (instruction.is_call()) forget(convention.clobbered_by(instruction));
    forget(instruction.writes);
    for (std::size_t index = 0; index < assignments.size(); ++index) {
      const isa::Register destination = assignments[index].destination;
      if (!results[index] || !isa::is_general(destination)) continue;
      known_.insert(destination);
      values_[destination] = results[index]->number;
    }
  }

  /// Keeps what `other` agrees with, and says whether anything was lost.
  bool intersect(const Constants& other) {
    const isa::RegisterSet before = known_;
    for (isa::Register reg = 0; isa::is_general(reg); ++reg)
      if (!other.known_.contains(reg) || other.values_[reg] != values_[reg]) known_.erase(reg);
    return known_ != before;
  }

 private:
  void forget(isa::RegisterSet registers) {
    if (known_.intersects(registers)) registers.for_each([&](isa::Register reg) { known_.erase(reg); });
  }

  std::optional<Value> result_of(const Assignment& assignment) const {
    const std::optional<Value> left = value_of(assignment.left);
    const std::optional<Value> right = value_of(assignment.right);
    if (!left || !right || assignment.form == Assignment::Form::mask) return std::nullopt;
    const Value terms = assignment.form == Assignment::Form::sum ? *left + *right : *left * *right;
    return cut(terms + known(assignment.constant), assignment.bits, assignment.sign_extends);
  }

  isa::RegisterSet known_;
  std::array<std::uint64_t, isa::first_vector_register> values_{};
};

/// Kildall's constant propagation. By block. Each visit after a block's first loses a register, which bounds
/// the work.
std::vector<std::optional<Constants>> constants_at_starts(const Graph& graph,
                                                          const isa::Convention& convention) {
  std::vector<std::optional<Constants>> starts(graph.blocks.size());
  std::set<BlockId> pending(graph.roots.begin(), graph.roots.end());
  for (const BlockId root : pending) starts[root].emplace();
  while (!pending.empty()) {
    const BlockId block = pending.extract(pending.begin()).value();
    Constants constants = *starts[block];
    for (const isa::Instruction& instruction : graph.instructions_of(block))
      constants.run(instruction, convention);
    for (const BlockId next : graph.blocks[block].successors) {
      if (starts[next] && !starts[next]->intersect(constants)) continue;
      if (!starts[next]) starts[next] = constants;
      pending.insert(next);
    }
  }
  return starts;
}

void fold(Assignment& assignment, const Constants& constants) {
  if (assignment.form != Assignment::Form::sum || assignment.left.factor == 0 || assignment.right.factor == 0)
    return;
  if (!constants.value_of(assignment.right) && constants.value_of(assignment.left))
    std::swap(assignment.left, assignment.right);
  if (const std::optional<Value> step = constants.value_of(assignment.right)) {
    assignment.constant = (known(assignment.constant) + *step).as_signed();
    assignment.right = {};
  }
}

/// Unrolled SVE code reaches further vectors of one array by constant indices.
void fold(isa::Access& access, const Constants& constants) {
  if (access.index == isa::no_register || access.base == isa::no_register) return;
  const isa::Term index{access.scale, access.index, false, access.index_bits, access.index_sign_extends};
  if (const std::optional<Value> offset = constants.value_of(index)) {
    access.displacement = (known(access.displacement) + *offset).as_signed();
    access.index = isa::no_register;
    access.scale = 1;
  }
}

}  // namespace

void fold_constant_steps(Graph& graph, const LoopForest& forest, const isa::Convention& convention) {
  if (forest.loops.empty() || graph.has_unresolved_jump || !graph.problem.empty()) return;
  const std::vector<std::optional<Constants>> starts = constants_at_starts(graph, convention);
  for (BlockId id = 0; id < graph.blocks.size(); ++id) {
    if (!forest.innermost_loop_of[id] || !starts[id] || starts[id]->empty()) continue;
    Constants constants = *starts[id];
    const Block& block = graph.blocks[id];
    for (isa::Instruction& instruction : std::span(graph.instructions).subspan(block.first, block.count)) {
      for (Assignment& assignment :
           std::span(instruction.assignment_slots).first(instruction.assignment_count))
        fold(assignment, constants);
      if (instruction.access) fold(*instruction.access, constants);
      constants.run(instruction, convention);
    }
  }
}

}  // namespace loopglass::flow
