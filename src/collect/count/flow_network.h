#pragma once

#include <optional>
#include <span>
#include <vector>

#include "code/flow/graph.h"
#include "collect/count/edge_profile.h"

namespace loopglass::count {

using SubBlockId = std::uint32_t;

/// How control comes from the original code to an instruction, where a patch must send it to the copy.
enum class EntryKind : std::uint8_t {
  none,
  by_call,  // A call arrives or returns, or an exception lands.
  by_jump,  // Other code jumps here, with anything live.
};

struct EntryPoint {
  LinkAddress address;
  EntryKind kind = EntryKind::none;
};

/// Instructions that run equally often: a block, cut after each call and before each entry point.
struct SubBlock {
  std::uint32_t first = 0;  // Into Graph::instructions.
  std::uint32_t last = 0;
  flow::BlockId block = 0;
  EntryKind entry_kind = EntryKind::none;
  bool reached = false;  // From an entry point, by known ways. Otherwise it may be data.
  ArcId body = 0;
  std::optional<ArcId> entry_arc;  // Through its entry point.
  std::optional<ArcId> taken;      // By its direct jump or branch.
  std::optional<ArcId> onward;     // To the next instruction; or out, by a call, return or indirect jump.
  std::vector<ArcId> switched;     // By its indirect jump, inside the function.
};

/// Every way into, through and out of a function. A call leaves it, and the return enters it anew, so that
/// flow is conserved through exceptions, longjmp and fork.
struct FlowNetwork {
  std::vector<SubBlock> sub_blocks;  // By address.
  std::vector<Arc> arcs;

  /// Empty if the arc leads out.
  std::optional<SubBlockId> destination_of(ArcId arc) const;
  /// The sub-block of an instruction.
  SubBlockId sub_block_of(std::uint32_t instruction) const;
};

/// Throws Error if a way leads into the middle of an instruction.
FlowNetwork build_flow_network(const flow::Graph& graph, std::span<const AddressRange> ranges,
                               std::span<const EntryPoint> entry_points);

/// The arcs whose traversals add up to those of an edge of the graph.
std::vector<ArcId> arcs_of_edge(const FlowNetwork& network, const flow::Graph& graph, flow::BlockId from,
                                flow::BlockId to);

}  // namespace loopglass::count
