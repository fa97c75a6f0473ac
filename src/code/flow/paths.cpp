#include "code/flow/paths.h"

#include <algorithm>
#include <cmath>

namespace loopglass::flow {
namespace {

constexpr NodeId to_the_end = ~NodeId{0};

/// The block that stands for `block` in the region of `loop`; empty if it is outside.
std::optional<BlockId> representative(const LoopForest& forest, std::optional<LoopId> loop, BlockId block) {
  if (loop && !forest.encloses(*loop, forest.innermost_loop_of[block])) return std::nullopt;
  for (auto holder = forest.innermost_loop_of[block]; holder != loop; holder = forest.loops[*holder].parent)
    block = forest.loops[*holder].header;
  return block;
}

/// Every own block and nested loop, by block, with no edges.
std::vector<Region::Node> members_of(const FunctionFlow& flow, std::optional<LoopId> loop) {
  const LoopForest& forest = flow.forest;
  std::vector<Region::Node> members;
  if (loop) {
    members.reserve(forest.loops[*loop].own_blocks.size() + forest.loops[*loop].children.size());
    for (const BlockId block : forest.loops[*loop].own_blocks) members.push_back({.block = block});
    for (const LoopId child : forest.loops[*loop].children)
      members.push_back({.block = forest.loops[child].header, .nested = child});
  } else {
    for (BlockId block = 0; block < flow.graph.blocks.size(); ++block)
      if (representative(forest, loop, block) == block)
        members.push_back({.block = block, .nested = forest.innermost_loop_of[block]});
  }
  std::ranges::sort(members, {}, &Region::Node::block);
  return members;
}

NodeId index_of(const std::vector<Region::Node>& members, BlockId block) {
  return static_cast<NodeId>(std::ranges::lower_bound(members, block, {}, &Region::Node::block) -
                             members.begin());
}

void connect(std::vector<Region::Node>& members, const FunctionFlow& flow, std::optional<LoopId> loop) {
  for (Region::Node& node : members) {
    const std::span<const BlockId> blocks = node.nested ? std::span(flow.forest.loops[*node.nested].blocks)
                                                        : std::span<const BlockId>(&node.block, 1);
    for (const BlockId block : blocks)
      for (const BlockId successor : flow.graph.blocks[block].successors) {
        if (node.nested && flow.forest.encloses(*node.nested, flow.forest.innermost_loop_of[successor]))
          continue;
        const auto target = representative(flow.forest, loop, successor);
        if (!target) continue;
        const NodeId to = index_of(members, *target);
        if (std::ranges::find(node.edges, to, &Region::Edge::to) == node.edges.end())
          node.edges.push_back({to});
      }
  }
}

/// Leads a function's returns and tail calls to the end; with `any_exit`, also the places where it stops.
void end_at_exits(std::vector<Region::Node>& members, const Graph& graph, bool any_exit) {
  for (Region::Node& node : members) {
    if (!node.edges.empty()) continue;
    const isa::Instruction& last = graph.instructions_of(node.block).back();
    const bool stops = node.nested || last.is_call() || last.control == isa::Control::trap;
    if (any_exit || !stops) node.edges.push_back({to_the_end});
  }
}

/// The members on a way from `start` to the end, last first. An edge that closes a cycle becomes an end.
std::vector<NodeId> postorder_to_the_end(std::vector<Region::Node>& members, NodeId start) {
  enum class Mark : std::uint8_t { unseen, open, dead_end, reaches_the_end };
  std::vector<Mark> marks(members.size());
  std::vector<NodeId> order;
  std::vector<std::pair<NodeId, std::size_t>> stack{{start, 0}};
  marks[start] = Mark::open;
  while (!stack.empty()) {
    auto& [node, next_edge] = stack.back();
    auto& edges = members[node].edges;
    if (next_edge < edges.size()) {
      NodeId& to = edges[next_edge++].to;
      if (to == to_the_end || marks[to] == Mark::open) {
        to = to_the_end;
      } else if (marks[to] == Mark::unseen) {
        marks[to] = Mark::open;
        stack.emplace_back(to, 0);
      }
      continue;
    }
    const bool reaches = std::ranges::any_of(edges, [&](Region::Edge edge) {
      return edge.to == to_the_end || marks[edge.to] == Mark::reaches_the_end;
    });
    marks[node] = reaches ? Mark::reaches_the_end : Mark::dead_end;
    if (reaches) order.push_back(node);
    stack.pop_back();
  }
  return order;
}

std::vector<Region::Node> renumber(std::vector<Region::Node> members, const std::vector<NodeId>& postorder) {
  const auto end = static_cast<NodeId>(postorder.size());
  std::vector<std::optional<NodeId>> new_ids(members.size());
  for (NodeId id = 0; id < end; ++id) new_ids[postorder[end - 1 - id]] = id;
  std::vector<Region::Node> nodes;
  nodes.reserve(end);
  for (NodeId id = 0; id < end; ++id) {
    auto& edges = nodes.emplace_back(std::move(members[postorder[end - 1 - id]])).edges;
    std::erase_if(edges, [&](Region::Edge edge) { return edge.to != to_the_end && !new_ids[edge.to]; });
    for (Region::Edge& edge : edges) edge.to = edge.to == to_the_end ? end : *new_ids[edge.to];
    std::ranges::sort(edges, {}, &Region::Edge::to);
    edges.erase(std::ranges::unique(edges, {}, &Region::Edge::to).begin(), edges.end());
  }
  return nodes;
}

std::vector<Path> list_paths(const Region& region) {
  std::vector<Path> paths{{{0}, 1}};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    while (paths[i].nodes.back() != region.end()) {
      const Region::Edge* taken = nullptr;
      for (const Region::Edge& edge : region.nodes[paths[i].nodes.back()].edges) {
        if (edge.probability == 0) continue;
        if (taken == nullptr) {
          taken = &edge;
          continue;
        }
        Path fork{paths[i].nodes, paths[i].weight * edge.probability};
        fork.nodes.push_back(edge.to);
        paths.push_back(std::move(fork));
      }
      paths[i].nodes.push_back(taken->to);
      paths[i].weight *= taken->probability;
    }
    paths[i].nodes.pop_back();
  }
  return paths;
}

/// The edge at `quantile`, in [0, 1), of a node's probabilities.
NodeId successor_at(const Region::Node& node, double quantile) {
  NodeId successor = node.main_successor;
  for (const Region::Edge& edge : node.edges) {
    if (edge.probability > 0 && quantile >= 0) successor = edge.to;
    quantile -= edge.probability;
  }
  return successor;
}

/// Sends walkers through the region. Those that meet at a node share its edges in proportion, so each block
/// is seen about as often as it runs; a scrambled start keeps the branches from moving in step.
std::vector<Path> sample_paths(const Region& region, std::size_t count) {
  std::vector<Path> paths(count, {{0}, 1 / static_cast<double>(count)});
  std::vector<Path*> here;
  for (NodeId node = 0; node < region.end(); ++node) {
    here.clear();
    for (Path& path : paths)
      if (path.nodes.back() == node) here.push_back(&path);
    const double start = std::ldexp(static_cast<double>(scramble(node) >> 11), -53);
    for (std::size_t i = 0; i < here.size(); ++i) {
      const double quantile = std::fmod(start + static_cast<double>(i) / static_cast<double>(here.size()), 1);
      here[i]->nodes.push_back(successor_at(region.nodes[node], quantile));
    }
  }
  for (Path& path : paths) path.nodes.pop_back();
  return paths;
}

}  // namespace

std::optional<NodeId> Region::node_of(BlockId block, const LoopForest& forest) const {
  const auto member = representative(forest, loop, block);
  const auto node = member ? std::ranges::find(nodes, *member, &Node::block) : nodes.end();
  if (node == nodes.end()) return std::nullopt;
  return static_cast<NodeId>(node - nodes.begin());
}

Region region_of(const FunctionFlow& flow, std::optional<LoopId> loop, const isa::Convention& convention) {
  if (!loop && flow.graph.roots.empty()) return {};
  auto members = members_of(flow, loop);
  connect(members, flow, loop);
  const BlockId first = loop ? flow.forest.loops[*loop].header : flow.graph.roots.front();
  const NodeId start = index_of(members, *representative(flow.forest, loop, first));
  if (!loop) end_at_exits(members, flow.graph, false);
  auto order = postorder_to_the_end(members, start);
  if (order.empty()) {
    end_at_exits(members, flow.graph, true);
    order = postorder_to_the_end(members, start);
  }
  Region region{.loop = loop, .nodes = renumber(std::move(members), order)};
  for (Region::Node& node : region.nodes)
    if (loop && node.nested)
      node.clobber = clobber_of(flow.graph, flow.forest.loops[*node.nested].blocks, convention);
  return region;
}

std::vector<NodeId> main_path_from(const Region& region, NodeId from) {
  std::vector<NodeId> nodes;
  for (NodeId node = from; node != region.end(); node = region.nodes[node].main_successor)
    nodes.push_back(node);
  return nodes;
}

std::vector<Path> choose_paths(const Region& region, std::size_t most_listed, std::size_t sample_size) {
  if (region.nodes.empty()) return {};
  auto main = main_path_from(region, 0);
  if (region.path_count <= 1) return {{std::move(main), 1}};
  auto paths = region.path_count <= static_cast<double>(most_listed) ? list_paths(region)
                                                                     : sample_paths(region, sample_size);
  const auto found = std::ranges::find(paths, main, &Path::nodes);
  if (found == paths.end())
    paths.insert(paths.begin(), {std::move(main), 0});
  else
    std::iter_swap(paths.begin(), found);
  return paths;
}

PathCode code_of(const Graph& graph, const Region& region, std::span<const NodeId> nodes) {
  PathCode code;
  std::size_t length = 0;
  for (const NodeId id : nodes) length += graph.blocks[region.nodes[id].block].count;
  code.instructions.reserve(length);
  for (const NodeId id : nodes) {
    const Region::Node& node = region.nodes[id];
    if (node.nested) {
      code.skipped.push_back({static_cast<std::uint32_t>(code.instructions.size()), &node.clobber});
      continue;
    }
    for (const isa::Instruction& instruction : graph.instructions_of(node.block))
      code.instructions.push_back(&instruction);
  }
  return code;
}

std::vector<PathCode> approaches_to(const FunctionFlow& flow, LoopId loop) {
  constexpr std::size_t most_blocks = 16;
  const Loop& entered = flow.forest.loops[loop];
  std::vector<PathCode> approaches;
  if (entered.entries.size() > 1) return approaches;
  for (const BlockId last : flow.graph.blocks[entered.header].predecessors) {
    if (std::ranges::binary_search(entered.blocks, last)) continue;
    std::vector<BlockId> backwards{last};
    while (backwards.size() < most_blocks && flow.graph.blocks[backwards.back()].predecessors.size() == 1 &&
           backwards.back() != flow.graph.roots.front())
      backwards.push_back(flow.graph.blocks[backwards.back()].predecessors.front());
    PathCode& code = approaches.emplace_back();
    for (auto block = backwards.rbegin(); block != backwards.rend(); ++block)
      for (const isa::Instruction& instruction : flow.graph.instructions_of(*block))
        code.instructions.push_back(&instruction);
  }
  return approaches;
}

}  // namespace loopglass::flow
