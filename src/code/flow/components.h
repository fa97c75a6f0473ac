#pragma once

#include <span>
#include <vector>

#include "code/flow/graph.h"

namespace loopglass::flow {

using SortedBlocks = std::vector<BlockId>;

/// Finds the strongly connected parts of a graph, without recursion, in time that follows the region's size.
class CycleFinder {
 public:
  explicit CycleFinder(const Graph& graph);

  /// The largest sets of the region's blocks in which each block can get back to each, by first block.
  std::vector<SortedBlocks> cycles_in(std::span<const BlockId> region);
  /// From now on, leaves out the edges by which jump tables lead to `block`.
  void ignore_table_edges_to(BlockId block) { nodes_[block].ignores_tables = true; }

 private:
  struct Node {
    std::uint32_t order = 0;  // Of its visit, from 1; 0 before.
    std::uint32_t lowest = 0;
    bool is_pending = false;  // In the region, and in no component yet.
    bool ignores_tables = false;
  };
  struct Visit {
    BlockId block = 0;
    std::uint32_t next_successor = 0;
  };

  void search_from(BlockId start, std::vector<SortedBlocks>& cycles);
  void take_component(BlockId root, std::vector<SortedBlocks>& cycles);
  bool follows(BlockId from, BlockId to) const;

  const Graph& graph_;
  std::vector<Node> nodes_;
  std::vector<BlockId> stack_;
  std::vector<Visit> visits_;
};

inline bool is_table_jump(const Block& block) { return block.successors.size() > 2; }

}  // namespace loopglass::flow
