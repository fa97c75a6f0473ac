#pragma once

#include <map>
#include <set>

#include "code/flow/graph.h"

namespace loopglass::flow {

/// What a function's instructions do not say by themselves.
struct Connections {
  std::vector<LinkAddress> entries;                           // The function's entry, then its landing pads.
  std::map<LinkAddress, std::set<LinkAddress>> jump_targets;  // Of indirect jumps, by their addresses.
  std::set<LinkAddress> final_calls;                          // Calls that never return.
};

/// Whether the instruction that follows in memory can run next.
bool falls_through(const isa::Instruction& instruction, const Connections& connections);

/// Where it can jump to.
std::vector<LinkAddress> targets_of(const isa::Instruction& instruction, const Connections& connections);

/// Whether it could be filling between two pieces of code.
bool is_filler(const isa::Instruction& instruction);

/// Divides all of the graph's instructions into blocks, and links them. Its roots become the entries.
void connect_blocks(Graph& graph, const Connections& connections);

/// Marks `start` and the blocks that it leads to. It does not pass through blocks that are marked already.
void mark_reachable(const Graph& graph, BlockId start, std::vector<bool>& reached);

/// Removes the other blocks and their instructions.
void keep_blocks(Graph& graph, const std::vector<bool>& kept);

}  // namespace loopglass::flow
