#pragma once

#include <vector>

#include "code/flow/graph.h"

namespace loopglass::flow {

/// Which blocks must run before which. Each block belongs to the first root that reaches it, and edges from a
/// later root's blocks do not count: a catch block that resumes a loop does not change how the loop is
/// entered.
class Dominators {
 public:
  explicit Dominators(const Graph& graph);

  bool dominates(BlockId first, BlockId second) const {
    return nodes_[first].entered <= nodes_[second].entered && nodes_[second].left <= nodes_[first].left;
  }
  /// Lower for a block than for those that it dominates.
  std::uint32_t rank(BlockId block) const { return nodes_[block].entered; }
  bool share_root(BlockId first, BlockId second) const { return nodes_[first].root == nodes_[second].root; }

 private:
  static constexpr BlockId none = UINT32_MAX;
  struct Node {
    BlockId root = none;
    BlockId parent = none;  // The immediate dominator.
    std::uint32_t postorder = 0;
    std::uint32_t entered = 0;  // In a walk of the dominator tree.
    std::uint32_t left = 0;
  };

  void number_from(const Graph& graph, BlockId root);
  bool improve_parents(const Graph& graph);
  BlockId common_dominator(BlockId first, BlockId second) const;
  void number_tree();

  std::vector<Node> nodes_;
  std::vector<BlockId> postorder_;
};

}  // namespace loopglass::flow
