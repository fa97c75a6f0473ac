#pragma once

#include <optional>

#include "code/flow/components.h"

namespace loopglass::flow {

/// A compiler may close an outer loop by jumping straight to its inner loop's header. `loop` is such a nest
/// if some of its blocks count a register up to their only exit, and the rest start that count afresh.
/// Returns the block that the inner loop exits to. Branches that merely share a header give nothing.
std::optional<BlockId> find_outer_part(const Graph& graph, const SortedBlocks& loop, BlockId header);

}  // namespace loopglass::flow
