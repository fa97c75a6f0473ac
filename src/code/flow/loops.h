#pragma once

#include <optional>
#include <vector>

#include "code/flow/graph.h"

namespace loopglass::flow {

using LoopId = std::uint32_t;

struct Loop {
  BlockId header = 0;            // Where an iteration starts: one of its own blocks, nearly always an entry.
  std::vector<BlockId> entries;  // Blocks entered from outside: more than one if it is irreducible.
  std::vector<BlockId> blocks;   // Sorted, with those of nested loops.
  std::vector<BlockId> own_blocks;
  std::optional<LoopId> parent;
  std::vector<LoopId> children;
  LoopId last_nested = 0;  // The loops from this one up to that one are its nest.
};

/// The loops are in preorder: each is followed by all those nested in it.
struct LoopForest {
  std::vector<Loop> loops;
  std::vector<std::optional<LoopId>> innermost_loop_of;  // By block.

  /// A loop encloses itself.
  bool encloses(LoopId outer, std::optional<LoopId> inner) const {
    return inner && outer <= *inner && *inner <= loops[outer].last_nested;
  }
};

/// Cycles nested deeper than this count as part of the loop around them, which bounds time and memory.
inline constexpr unsigned max_loop_depth = 256;

/// Every cycle of the graph lies in a loop, and two loops are either nested or apart.
LoopForest find_loops(const Graph& graph);

}  // namespace loopglass::flow
