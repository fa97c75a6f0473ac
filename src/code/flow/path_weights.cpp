#include <algorithm>
#include <cmath>
#include <limits>

#include "code/flow/paths.h"

namespace loopglass::flow {
namespace {

/// Code is dead if it has no sample where this many were due. The margin is wide because samples bunch
/// behind slow instructions.
constexpr double samples_due_in_dead_code = 8;
/// A run of instructions this short can retire at once, and so hide from any number of samples.
constexpr double instructions_that_can_hide = 3;
constexpr double impossible = -std::numeric_limits<double>::infinity();

/// The number of paths from each node to the end, over the edges that ran.
std::vector<long double> count_paths(const Region& region) {
  std::vector<long double> paths(region.end() + 1);
  paths.back() = 1;
  for (NodeId node = region.end(); node-- > 0;) {
    for (const Region::Edge& edge : region.nodes[node].edges)
      if (edge.probability > 0) paths[node] += paths[edge.to];
    paths[node] = std::min(paths[node], 1e4000L);
  }
  return paths;
}

void spread_frequencies(Region& region) {
  region.nodes.front().frequency = 1;
  for (const Region::Node& node : region.nodes)
    for (const Region::Edge& edge : node.edges)
      if (edge.to != region.end()) region.nodes[edge.to].frequency += node.frequency * edge.probability;
}

/// Sets each node's main successor to the edge of the greatest total score. Returns the totals.
template <class Score>
std::vector<double> choose_successors(Region& region, Score score) {
  std::vector<double> totals(region.end() + 1);
  for (NodeId id = region.end(); id-- > 0;) {
    Region::Node& node = region.nodes[id];
    totals[id] = impossible;
    node.main_successor = node.edges.front().to;
    for (const Region::Edge& edge : node.edges) {
      const double total = score(id, edge) + totals[edge.to];
      if (total <= totals[id]) continue;
      totals[id] = total;
      node.main_successor = edge.to;
    }
  }
  return totals;
}

void set_path_count(Region& region, long double count) {
  region.path_count = static_cast<double>(std::min<long double>(count, std::numeric_limits<double>::max()));
}

/// Weighs equally the paths over the edges that have a probability.
void share_among_paths(Region& region) {
  const auto paths = count_paths(region);
  for (Region::Node& node : region.nodes) {
    long double total = 0;
    for (const Region::Edge& edge : node.edges) total += edge.probability > 0 ? paths[edge.to] : 0;
    for (Region::Edge& edge : node.edges)
      if (edge.probability > 0) edge.probability = static_cast<double>(paths[edge.to] / total);
  }
  set_path_count(region, paths.front());
  spread_frequencies(region);
}

struct Sampled {
  double samples = 0;
  double instructions = 0;
};

std::vector<Sampled> samples_by_node(const Region& region, const FunctionFlow& flow,
                                     std::span<const double> block_samples) {
  std::vector<Sampled> nodes(region.end());
  for (NodeId id = 0; id < region.end(); ++id) {
    const auto add = [&](BlockId block) {
      nodes[id].samples += block_samples[block];
      nodes[id].instructions += flow.graph.blocks[block].count;
    };
    if (const auto nested = region.nodes[id].nested)
      std::ranges::for_each(flow.forest.loops[*nested].blocks, add);
    else
      add(region.nodes[id].block);
  }
  return nodes;
}

/// For each node with no sample, how many it would have if it ran as often as the sampled ones. A nested loop
/// is held against all the sampled code, and a block only against other blocks, which run far less often.
std::vector<double> samples_due(const Region& region, const std::vector<Sampled>& nodes) {
  Sampled blocks;
  Sampled all;
  for (NodeId id = 0; id < region.end(); ++id) {
    if (nodes[id].samples == 0) continue;
    all = {all.samples + nodes[id].samples, all.instructions + nodes[id].instructions};
    if (!region.nodes[id].nested)
      blocks = {blocks.samples + nodes[id].samples, blocks.instructions + nodes[id].instructions};
  }
  std::vector<double> due(region.end());
  for (NodeId id = 0; id < region.end(); ++id) {
    const bool is_loop = region.nodes[id].nested.has_value();
    const Sampled& peers = is_loop ? all : blocks;
    const double exposed = nodes[id].instructions - (is_loop ? 0 : instructions_that_can_hide);
    if (nodes[id].samples == 0 && peers.samples > 0 && exposed > 0)
      due[id] = peers.samples * exposed / (peers.instructions + nodes[id].instructions);
  }
  return due;
}

/// A node lives if the likeliest path through it lacks few more samples than the likeliest of all, or if the
/// likeliest path through a sampled node needs it.
std::vector<bool> find_live_nodes(Region& region, const std::vector<Sampled>& nodes) {
  const auto due = samples_due(region, nodes);
  const auto after = choose_successors(region, [&](NodeId id, Region::Edge) { return -due[id]; });
  std::vector<double> before(region.end() + 1, impossible);
  std::vector<NodeId> likeliest_predecessor(region.end() + 1);
  before.front() = 0;
  for (NodeId id = 0; id < region.end(); ++id)
    for (const Region::Edge& edge : region.nodes[id].edges)
      if (before[id] - due[id] > before[edge.to]) {
        before[edge.to] = before[id] - due[id];
        likeliest_predecessor[edge.to] = id;
      }
  std::vector<bool> live(region.end() + 1);
  for (NodeId id = 0; id < region.end(); ++id)
    live[id] = nodes[id].samples > 0 || after.front() - (before[id] + after[id]) < samples_due_in_dead_code;
  for (NodeId id = region.end(); id-- > 0;)
    if (live[id]) live[likeliest_predecessor[id]] = true;
  for (NodeId id = 0; id < region.end(); ++id)
    if (live[id]) live[region.nodes[id].main_successor] = true;
  return live;
}

/// Shares a node's runs among its edges. A block that it alone leads to takes its own count; the others take,
/// nearest first, what they have not had from elsewhere.
void share_runs(Region::Node& node, double runs, const std::vector<unsigned>& ways_in,
                std::vector<double>& room) {
  double left = runs;
  for (const bool is_exact : {true, false})
    for (Region::Edge& edge : node.edges) {
      if ((ways_in[edge.to] == 1) != is_exact) continue;
      edge.probability = std::min(left, room[edge.to]);
      room[edge.to] -= edge.probability;
      left -= edge.probability;
    }
  for (Region::Edge& edge : node.edges)
    edge.probability =
        left < runs ? edge.probability / (runs - left) : 1 / static_cast<double>(node.edges.size());
}

}  // namespace

void weigh_evenly(Region& region, const Graph& graph) {
  if (region.nodes.empty()) return;
  for (Region::Node& node : region.nodes)
    for (Region::Edge& edge : node.edges) edge.probability = 1;
  share_among_paths(region);
  choose_successors(region,
                    [&](NodeId id, Region::Edge) { return graph.blocks[region.nodes[id].block].count; });
}

bool weigh_by_samples(Region& region, const FunctionFlow& flow, std::span<const double> block_samples) {
  if (block_samples.empty()) return false;
  const auto nodes = samples_by_node(region, flow, block_samples);
  if (std::ranges::none_of(nodes, [](Sampled node) { return node.samples > 0; })) return false;
  const auto live = find_live_nodes(region, nodes);
  for (NodeId id = 0; id < region.end(); ++id)
    for (Region::Edge& edge : region.nodes[id].edges) edge.probability = live[edge.to] || !live[id] ? 1 : 0;
  share_among_paths(region);
  // Of the paths with the most samples, the shortest.
  choose_successors(region, [&](NodeId id, Region::Edge edge) {
    return edge.probability > 0 ? nodes[id].samples - 1e-6 * nodes[id].instructions : impossible;
  });
  return true;
}

bool weigh_by_counts(Region& region, std::span<const std::uint64_t> block_counts) {
  if (block_counts.empty() || region.nodes.empty() || block_counts[region.nodes.front().block] == 0)
    return false;
  const auto count_of = [&](const Region::Node& node) {
    return static_cast<double>(block_counts[node.block]);
  };
  std::vector<double> room(region.end() + 1, std::numeric_limits<double>::max());
  std::vector<unsigned> ways_in(region.end() + 1, 2);  // A loop's count is not that of its entries.
  for (NodeId id = 0; id < region.end(); ++id) {
    room[id] = count_of(region.nodes[id]);
    if (!region.nodes[id].nested) ways_in[id] = 0;
  }
  for (const Region::Node& node : region.nodes)
    for (const Region::Edge& edge : node.edges) ++ways_in[edge.to];
  for (NodeId id = 0; id < region.end(); ++id) {
    Region::Node& node = region.nodes[id];
    share_runs(node, count_of(node) - (node.nested && id > 0 ? room[id] : 0), ways_in, room);
  }
  set_path_count(region, count_paths(region).front());
  spread_frequencies(region);
  for (Region::Node& node : region.nodes)
    if (!node.nested && !region.nodes.front().nested)
      node.frequency = count_of(node) / count_of(region.nodes.front());
  choose_successors(region, [](NodeId, Region::Edge edge) { return std::log(edge.probability); });
  return true;
}

}  // namespace loopglass::flow
