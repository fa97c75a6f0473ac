#include "code/flow/components.h"

#include <algorithm>

namespace loopglass::flow {

CycleFinder::CycleFinder(const Graph& graph) : graph_(graph), nodes_(graph.blocks.size()) {}

std::vector<SortedBlocks> CycleFinder::cycles_in(std::span<const BlockId> region) {
  for (const BlockId block : region) {
    nodes_[block].order = 0;
    nodes_[block].is_pending = true;
  }
  std::vector<SortedBlocks> cycles;
  for (const BlockId block : region)
    if (nodes_[block].is_pending) search_from(block, cycles);
  std::ranges::sort(cycles, {}, [](const SortedBlocks& cycle) { return cycle.front(); });
  return cycles;
}

bool CycleFinder::follows(BlockId from, BlockId to) const {
  return nodes_[to].is_pending && !(nodes_[to].ignores_tables && is_table_jump(graph_.blocks[from]));
}

/// Tarjan's algorithm for strongly connected components.
void CycleFinder::search_from(BlockId start, std::vector<SortedBlocks>& cycles) {
  std::uint32_t visited = 0;
  const auto enter = [&](BlockId block) {
    nodes_[block].order = nodes_[block].lowest = ++visited;
    stack_.push_back(block);
    visits_.push_back({block});
  };
  enter(start);
  while (!visits_.empty()) {
    const BlockId block = visits_.back().block;
    Node& node = nodes_[block];
    const std::vector<BlockId>& successors = graph_.blocks[block].successors;
    if (visits_.back().next_successor < successors.size()) {
      const BlockId next = successors[visits_.back().next_successor++];
      if (!follows(block, next)) continue;
      if (nodes_[next].order == 0)
        enter(next);
      else
        node.lowest = std::min(node.lowest, nodes_[next].order);
      continue;
    }
    visits_.pop_back();
    if (node.lowest == node.order) {
      take_component(block, cycles);
    } else {
      Node& parent = nodes_[visits_.back().block];
      parent.lowest = std::min(parent.lowest, node.lowest);
    }
  }
}

void CycleFinder::take_component(BlockId root, std::vector<SortedBlocks>& cycles) {
  const auto first = std::find(stack_.rbegin(), stack_.rend(), root).base() - 1;
  const std::span<const BlockId> members(first, stack_.end());
  const bool repeats_itself =
      std::ranges::count(graph_.blocks[root].successors, root) != 0 && follows(root, root);
  if (members.size() > 1 || repeats_itself)
    std::ranges::sort(cycles.emplace_back(members.begin(), members.end()));
  for (const BlockId member : members) nodes_[member].is_pending = false;
  stack_.erase(first, stack_.end());
}

}  // namespace loopglass::flow
