#include "code/flow/dominators.h"

#include <utility>

namespace loopglass::flow {

/// The iterative algorithm of Cooper, Harvey and Kennedy: a few passes in reverse postorder.
Dominators::Dominators(const Graph& graph) : nodes_(graph.blocks.size()) {
  for (const BlockId root : graph.roots) number_from(graph, root);
  for (BlockId block = 0; block < graph.blocks.size(); ++block) number_from(graph, block);
  // Compiled code needs three or four. Stopping early only makes for a worse choice of headers.
  constexpr unsigned max_passes = 32;
  for (unsigned pass = 0; pass < max_passes && improve_parents(graph);) ++pass;
  number_tree();
}

void Dominators::number_from(const Graph& graph, BlockId root) {
  if (nodes_[root].root != none) return;
  nodes_[root] = {.root = root, .parent = root};
  std::vector<std::pair<BlockId, std::size_t>> visits{{root, 0}};
  while (!visits.empty()) {
    auto& [block, done] = visits.back();
    if (done == graph.blocks[block].successors.size()) {
      nodes_[block].postorder = postorder_.size();
      postorder_.push_back(block);
      visits.pop_back();
    } else if (const BlockId next = graph.blocks[block].successors[done++]; nodes_[next].root == none) {
      nodes_[next].root = root;
      visits.emplace_back(next, 0);
    }
  }
}

bool Dominators::improve_parents(const Graph& graph) {
  bool changed = false;
  for (auto block = postorder_.rbegin(); block != postorder_.rend(); ++block) {
    Node& node = nodes_[*block];
    if (node.root == *block) continue;
    BlockId parent = none;
    for (const BlockId earlier : graph.blocks[*block].predecessors)
      if (nodes_[earlier].parent != none && share_root(earlier, *block))
        parent = parent == none ? earlier : common_dominator(parent, earlier);
    changed |= std::exchange(node.parent, parent) != parent;
  }
  return changed;
}

BlockId Dominators::common_dominator(BlockId first, BlockId second) const {
  while (first != second) {
    BlockId& deeper = nodes_[first].postorder < nodes_[second].postorder ? first : second;
    deeper = nodes_[deeper].parent;
  }
  return first;
}

/// A block follows those that it dominates in postorder, so subtrees are sized forwards and placed backwards.
void Dominators::number_tree() {
  std::vector<std::uint32_t> sizes(nodes_.size(), 1);
  for (const BlockId block : postorder_)
    if (nodes_[block].root != block) sizes[nodes_[block].parent] += sizes[block];
  std::vector<std::uint32_t> next_free(nodes_.size());
  std::uint32_t next_tree = 0;
  for (auto block = postorder_.rbegin(); block != postorder_.rend(); ++block) {
    Node& node = nodes_[*block];
    std::uint32_t& free = node.root == *block ? next_tree : next_free[node.parent];
    node.entered = free;
    node.left = free += sizes[*block];
    next_free[*block] = node.entered + 1;
  }
}

}  // namespace loopglass::flow
