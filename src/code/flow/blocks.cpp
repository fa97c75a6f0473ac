#include "code/flow/blocks.h"

#include <algorithm>

namespace loopglass::flow {
namespace {

using isa::Control;

struct Jump {
  std::uint32_t from = 0;  // Both are instructions.
  std::uint32_t to = 0;
};

std::vector<Jump> find_jumps(const Graph& graph, const Connections& connections) {
  std::vector<Jump> jumps;
  for (std::uint32_t from = 0; from < graph.instructions.size(); ++from) {
    if (graph.instructions[from].control == Control::next) continue;
    for (const LinkAddress target : targets_of(graph.instructions[from], connections))
      if (const auto to = graph.instruction_at(target)) jumps.push_back({from, *to});
  }
  return jumps;
}

/// Filler that nothing jumps to gets a block of its own, so that it can be dropped.
void split_blocks(Graph& graph, const Connections& connections, const std::vector<bool>& is_target) {
  bool follows_previous = false;
  bool is_block_open = false;
  bool in_padding = false;
  for (std::uint32_t index = 0; index < graph.instructions.size(); ++index) {
    const isa::Instruction& instruction = graph.instructions[index];
    follows_previous = follows_previous && graph.instructions[index - 1].end() == instruction.address;
    const bool is_padding = !is_target[index] && is_filler(instruction) && (in_padding || !follows_previous);
    if (!follows_previous || !is_block_open || is_target[index] || is_padding != in_padding) {
      if (follows_previous) graph.blocks.back().successors.push_back(graph.blocks.size());
      graph.blocks.push_back({.first = index});
    }
    ++graph.blocks.back().count;
    in_padding = is_padding;
    follows_previous = falls_through(instruction, connections);
    is_block_open = instruction.control != Control::branch;
  }
}

void renumber(std::vector<BlockId>& blocks, const std::vector<bool>& kept,
              const std::vector<BlockId>& new_ids) {
  std::erase_if(blocks, [&](BlockId block) { return !kept[block]; });
  for (BlockId& block : blocks) block = new_ids[block];
}

}  // namespace

bool falls_through(const isa::Instruction& instruction, const Connections& connections) {
  if (instruction.is_call()) return !connections.final_calls.contains(instruction.address);
  return instruction.control == Control::next || instruction.control == Control::branch;
}

std::vector<LinkAddress> targets_of(const isa::Instruction& instruction, const Connections& connections) {
  if (instruction.control == Control::jump || instruction.control == Control::branch)
    return {instruction.target};
  if (instruction.control != Control::indirect_jump) return {};
  const auto found = connections.jump_targets.find(instruction.address);
  if (found == connections.jump_targets.end()) return {};
  return {found->second.begin(), found->second.end()};
}

bool is_filler(const isa::Instruction& instruction) {
  return instruction.operation == isa::Operation::nop || instruction.control == Control::trap;
}

void connect_blocks(Graph& graph, const Connections& connections) {
  const std::vector<Jump> jumps = find_jumps(graph, connections);
  std::vector<bool> is_target(graph.instructions.size());
  for (const Jump& jump : jumps) is_target[jump.to] = true;
  std::vector<std::uint32_t> entries;
  for (const LinkAddress entry : connections.entries) {
    const std::optional<std::uint32_t> index = graph.instruction_at(entry);
    if (!index) continue;
    entries.push_back(*index);
    is_target[*index] = true;
  }

  graph.blocks.clear();
  graph.blocks.reserve(2 * jumps.size() + entries.size());
  split_blocks(graph, connections, is_target);
  for (const Jump& jump : jumps) {
    // A block's targets come in order, after its fall-through, so a repeat can only be of the last one.
    std::vector<BlockId>& successors = graph.blocks[graph.block_of(jump.from)].successors;
    const BlockId to = graph.block_of(jump.to);
    if (successors.empty() || successors.back() != to) successors.push_back(to);
  }
  for (BlockId block = 0; block < graph.blocks.size(); ++block)
    for (const BlockId next : graph.blocks[block].successors)
      graph.blocks[next].predecessors.push_back(block);
  graph.roots.clear();
  for (const std::uint32_t entry : entries) graph.roots.push_back(graph.block_of(entry));
}

void mark_reachable(const Graph& graph, BlockId start, std::vector<bool>& reached) {
  std::vector<BlockId> pending{start};
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    if (reached[block]) continue;
    reached[block] = true;
    pending.insert(pending.end(), graph.blocks[block].successors.begin(),
                   graph.blocks[block].successors.end());
  }
}

void keep_blocks(Graph& graph, const std::vector<bool>& kept) {
  std::vector<BlockId> new_ids(graph.blocks.size());
  BlockId block_count = 0;
  std::uint32_t instruction_count = 0;
  for (BlockId old_id = 0; old_id < graph.blocks.size(); ++old_id) {
    if (!kept[old_id]) continue;
    Block& block = graph.blocks[old_id];
    if (block_count != old_id) {
      std::ranges::copy(graph.instructions_of(old_id), graph.instructions.begin() + instruction_count);
      block.first = instruction_count;
      std::swap(graph.blocks[block_count], block);
    }
    instruction_count += graph.blocks[block_count].count;
    new_ids[old_id] = block_count++;
  }
  graph.blocks.resize(block_count);
  graph.instructions.resize(instruction_count);
  for (Block& block : graph.blocks) {
    renumber(block.successors, kept, new_ids);
    renumber(block.predecessors, kept, new_ids);
  }
  renumber(graph.roots, kept, new_ids);
}

}  // namespace loopglass::flow
