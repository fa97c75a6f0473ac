#include "code/flow/merged_nests.h"

#include <algorithm>
#include <set>

namespace loopglass::flow {
namespace {

using BlockSet = std::set<BlockId>;

constexpr std::size_t max_latches = 8;

/// The blocks of `loop` that reach `latch` without passing the header.
BlockSet cycle_through(const Graph& graph, const SortedBlocks& loop, BlockId header, BlockId latch) {
  BlockSet cycle{header};
  std::vector<BlockId> pending{latch};
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    if (!std::ranges::binary_search(loop, block) || !cycle.insert(block).second) continue;
    pending.insert(pending.end(), graph.blocks[block].predecessors.begin(),
                   graph.blocks[block].predecessors.end());
  }
  return cycle;
}

std::optional<std::pair<BlockId, BlockId>> only_exit(const Graph& graph, const BlockSet& blocks) {
  std::optional<std::pair<BlockId, BlockId>> exit;
  for (const BlockId block : blocks) {
    for (const BlockId next : graph.blocks[block].successors) {
      if (blocks.contains(next)) continue;
      if (exit) return std::nullopt;
      exit = {block, next};
    }
  }
  return exit;
}

/// The registers that the blocks change, and only by adding to them.
isa::RegisterSet counters_of(const Graph& graph, const BlockSet& blocks) {
  isa::RegisterSet stepped;
  isa::RegisterSet overwritten;
  for (const BlockId block : blocks) {
    for (const isa::Instruction& instruction : graph.instructions_of(block)) {
      isa::RegisterSet others = instruction.writes;
      for (const isa::Assignment& assignment : instruction.assignments()) {
        if (assignment.form != isa::Assignment::Form::sum || assignment.left.factor != 1 ||
            assignment.left.reg != assignment.destination || assignment.right.from_memory)
          continue;
        stepped.insert(assignment.destination);
        others.erase(assignment.destination);
      }
      overwritten |= others;
    }
  }
  overwritten.for_each([&](isa::Register reg) { stepped.erase(reg); });
  return stepped;
}

const isa::Instruction* closing_comparison(const Graph& graph, BlockId block) {
  const auto instructions = graph.instructions_of(block);
  const auto found =
      std::find_if(instructions.rbegin(), instructions.rend(), [](const isa::Instruction& instruction) {
        return instruction.comparison || instruction.writes.contains(isa::flags_register);
      });
  return found != instructions.rend() && found->comparison ? &*found : nullptr;
}

/// Whether the rest of the loop gives `counter` a value that owes nothing to its old one.
bool is_restarted(const Graph& graph, const SortedBlocks& loop, const BlockSet& inner,
                  isa::Register counter) {
  isa::RegisterSet copies;
  copies.insert(counter);
  isa::RegisterSet sources;
  bool is_set = false;
  for (const BlockId block : loop) {
    for (const isa::Instruction& instruction : graph.instructions_of(block)) {
      for (const isa::Assignment& assignment : instruction.assignments()) {
        if (assignment.left.reg == counter || assignment.right.reg == counter)
          copies.insert(assignment.destination);
      }
      if (inner.contains(block) || !instruction.writes.contains(counter) ||
          instruction.reads.contains(counter))
        continue;
      // A load may only be bringing the counter back after a call.
      if (instruction.access || instruction.assignments().empty()) continue;
      is_set = true;
      sources |= instruction.reads;
    }
  }
  return is_set && !sources.intersects(copies);
}

}  // namespace

std::optional<BlockId> find_outer_part(const Graph& graph, const SortedBlocks& loop, BlockId header) {
  std::vector<BlockId> latches = graph.blocks[header].predecessors;
  std::erase_if(latches, [&](BlockId block) { return !std::ranges::binary_search(loop, block); });
  if (latches.size() < 2 || latches.size() > max_latches) return std::nullopt;
  for (const BlockId latch : latches) {
    const BlockSet inner = cycle_through(graph, loop, header, latch);
    const auto exit = only_exit(graph, inner);
    if (!exit || !std::ranges::binary_search(loop, exit->second)) continue;
    const isa::Instruction* closing = closing_comparison(graph, exit->first);
    if (closing == nullptr) continue;
    const isa::RegisterSet counters = counters_of(graph, inner);
    for (const isa::Register compared : {closing->comparison->left.reg, closing->comparison->right.reg})
      if (counters.contains(compared) && is_restarted(graph, loop, inner, compared)) return exit->second;
  }
  return std::nullopt;
}

}  // namespace loopglass::flow
