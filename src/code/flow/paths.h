#pragma once

#include <optional>
#include <span>
#include <vector>

#include "code/flow/function_flow.h"
#include "code/flow/inductions.h"

namespace loopglass::flow {

using NodeId = std::uint32_t;

/// The ways through one iteration of a loop, or through one call of a function: a graph with no cycle, in
/// which each nested loop is one node. Every node lies on a way from the first node to the end, and every
/// edge leads to a later node or to the end.
struct Region {
  struct Edge {
    NodeId to = 0;
    double probability = 0;  // 0: it did not run.
  };
  struct Node {
    BlockId block = 0;  // A nested loop's header.
    std::optional<LoopId> nested;
    Clobber clobber;  // Of a nested loop in a loop.
    std::vector<Edge> edges;
    double frequency = 0;       // Runs in one pass through the region.
    NodeId main_successor = 0;  // On the way to the end that weighs most.
  };

  std::optional<LoopId> loop;
  std::vector<Node> nodes;
  double path_count = 0;  // Without the paths that did not run.

  NodeId end() const { return static_cast<NodeId>(nodes.size()); }
  /// The node that is `block`, or the nested loop that holds it.
  std::optional<NodeId> node_of(BlockId block, const LoopForest& forest) const;
};

/// One iteration of `loop`; with none, the function's code outside loops. It has yet to be weighed.
Region region_of(const FunctionFlow& flow, std::optional<LoopId> loop, const isa::Convention& convention);

/// Gives all paths the same weight. The main path is the longest.
void weigh_evenly(Region& region, const Graph& graph);
/// Gives the same weight to all but the paths that the samples show to be dead. False, with nothing done, if
/// there is no sample in the region.
bool weigh_by_samples(Region& region, const FunctionFlow& flow, std::span<const double> block_samples);
/// False, with nothing done, if the region never ran.
bool weigh_by_counts(Region& region, std::span<const std::uint64_t> block_counts);

struct Path {
  std::vector<NodeId> nodes;
  double weight = 0;
};

/// The way from `from` to the end that weighs most.
std::vector<NodeId> main_path_from(const Region& region, NodeId from);

/// All the paths that ran if there are at most `most_listed`, and else `sample_size` that stand for them.
/// The weights add up to 1. The main path comes first, with no weight if the sample missed it.
std::vector<Path> choose_paths(const Region& region, std::size_t most_listed, std::size_t sample_size);

/// The instructions of a path. It points into the graph and the region.
struct PathCode {
  std::vector<const isa::Instruction*> instructions;
  std::vector<SkippedCode> skipped;

  Route route() const { return {instructions, skipped}; }
};

PathCode code_of(const Graph& graph, const Region& region, std::span<const NodeId> nodes);

/// For each edge into a loop, the code that must have run just before it. None if the loop is irreducible.
std::vector<PathCode> approaches_to(const FunctionFlow& flow, LoopId loop);

}  // namespace loopglass::flow
