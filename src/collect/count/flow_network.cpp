#include "collect/count/flow_network.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace loopglass::count {
namespace {

using isa::Control;

constexpr VertexId top_of(SubBlockId sub_block) { return 2 * sub_block + 1; }
constexpr VertexId bottom_of(SubBlockId sub_block) { return 2 * sub_block + 2; }

class NetworkBuilder {
 public:
  NetworkBuilder(const flow::Graph& graph, std::span<const AddressRange> ranges)
      : graph_(graph), ranges_(ranges) {}

  FlowNetwork build(std::span<const EntryPoint> entry_points) {
    std::vector<EntryKind> entry_kinds(graph_.instructions.size());
    for (const EntryPoint& entry : entry_points)
      if (const auto index = instruction_at(entry.address))
        entry_kinds[*index] = std::max(entry_kinds[*index], entry.kind);
    cut_sub_blocks(entry_kinds);
    for (SubBlockId id = 0; id < network_.sub_blocks.size(); ++id) add_exits(id);
    mark_reached();
    for (SubBlockId id = 0; id < network_.sub_blocks.size(); ++id)
      if (network_.sub_blocks[id].entry_kind != EntryKind::none)
        network_.sub_blocks[id].entry_arc = add_arc(outside, top_of(id));
    return std::move(network_);
  }

 private:
  /// Empty outside the function.
  std::optional<std::uint32_t> instruction_at(LinkAddress address) const {
    const auto index = graph_.instruction_at(address);
    if (index && graph_.instructions[*index].address == address) return index;
    if (std::ranges::none_of(ranges_, [&](const AddressRange& range) { return range.contains(address); }))
      return std::nullopt;
    fail("Control reaches {:#x}, which is not the start of one of its instructions.", address.value);
  }

  VertexId vertex_at(LinkAddress address) const {
    const auto index = instruction_at(address);
    if (!index) return outside;
    const SubBlockId sub_block = network_.sub_block_of(*index);
    if (network_.sub_blocks[sub_block].first != *index)
      fail("Control reaches {:#x}, in the middle of one of its blocks.", address.value);
    return top_of(sub_block);
  }

  ArcId add_arc(VertexId from, VertexId to) {
    network_.arcs.push_back({from, to});
    return network_.arcs.size() - 1;
  }

  void cut_sub_blocks(const std::vector<EntryKind>& entry_kinds) {
    for (flow::BlockId id = 0; id < graph_.blocks.size(); ++id) {
      const flow::Block& block = graph_.blocks[id];
      for (std::uint32_t i = block.first; i < block.first + block.count; ++i) {
        if (i == block.first || entry_kinds[i] != EntryKind::none ||
            graph_.instructions[i - 1].control != Control::next) {
          const SubBlockId sub_block = network_.sub_blocks.size();
          network_.sub_blocks.push_back({.first = i,
                                         .block = id,
                                         .entry_kind = entry_kinds[i],
                                         .body = add_arc(top_of(sub_block), bottom_of(sub_block))});
        }
        network_.sub_blocks.back().last = i;
      }
    }
  }

  void add_exits(SubBlockId id) {
    SubBlock& sub_block = network_.sub_blocks[id];
    const isa::Instruction& last = graph_.instructions[sub_block.last];
    const bool falls = last.control == Control::next || last.control == Control::branch;
    if (last.control == Control::jump || last.control == Control::branch)
      sub_block.taken = add_arc(bottom_of(id), vertex_at(last.target));
    if (last.control != Control::jump)
      sub_block.onward = add_arc(bottom_of(id), falls ? vertex_at(last.end()) : outside);
    if (last.control == Control::indirect_jump)
      for (const flow::BlockId block : possible_targets(sub_block))
        sub_block.switched.push_back(
            add_arc(bottom_of(id), top_of(network_.sub_block_of(graph_.blocks[block].first))));
  }

  /// Where the table of an indirect jump is unknown, any block may be in it.
  std::vector<flow::BlockId> possible_targets(const SubBlock& sub_block) const {
    std::vector<flow::BlockId> targets = graph_.blocks[sub_block.block].successors;
    const std::optional<isa::Access>& access = graph_.instructions[sub_block.last].access;
    const bool through_global =
        access && access->base == isa::no_register && access->index == isa::no_register;
    if (targets.empty() && !through_global)
      for (flow::BlockId block = 0; block < graph_.blocks.size(); ++block) targets.push_back(block);
    return targets;
  }

  bool returns_to_next(SubBlockId id) const {
    const SubBlock& sub_block = network_.sub_blocks[id];
    const isa::Instruction& last = graph_.instructions[sub_block.last];
    if (!last.is_call() || id + 1 == network_.sub_blocks.size()) return false;
    const SubBlock& next = network_.sub_blocks[id + 1];
    return graph_.instructions[next.first].address == last.end() &&
           (next.block == sub_block.block ||
            std::ranges::count(graph_.blocks[sub_block.block].successors, next.block) > 0);
  }

  /// Also opens an entry point behind each call that it reaches.
  void mark_reached() {
    std::vector<SubBlockId> pending;
    const auto reach = [&](std::optional<SubBlockId> id) {
      if (id && !std::exchange(network_.sub_blocks[*id].reached, true)) pending.push_back(*id);
    };
    for (SubBlockId id = 0; id < network_.sub_blocks.size(); ++id)
      if (network_.sub_blocks[id].entry_kind != EntryKind::none) reach(id);
    while (!pending.empty()) {
      const SubBlockId id = pending.back();
      pending.pop_back();
      const SubBlock& sub_block = network_.sub_blocks[id];
      if (sub_block.taken) reach(network_.destination_of(*sub_block.taken));
      if (sub_block.onward) reach(network_.destination_of(*sub_block.onward));
      for (const ArcId arc : sub_block.switched) reach(network_.destination_of(arc));
      if (returns_to_next(id)) {
        network_.sub_blocks[id + 1].entry_kind =
            std::max(network_.sub_blocks[id + 1].entry_kind, EntryKind::by_call);
        reach(id + 1);
      }
    }
  }

  const flow::Graph& graph_;
  std::span<const AddressRange> ranges_;
  FlowNetwork network_;
};

}  // namespace

std::optional<SubBlockId> FlowNetwork::destination_of(ArcId arc) const {
  if (arcs[arc].to == outside) return std::nullopt;
  return (arcs[arc].to - 1) / 2;
}

SubBlockId FlowNetwork::sub_block_of(std::uint32_t instruction) const {
  return std::ranges::lower_bound(sub_blocks, instruction, {}, &SubBlock::last) - sub_blocks.begin();
}

FlowNetwork build_flow_network(const flow::Graph& graph, std::span<const AddressRange> ranges,
                               std::span<const EntryPoint> entry_points) {
  return NetworkBuilder(graph, ranges).build(entry_points);
}

std::vector<ArcId> arcs_of_edge(const FlowNetwork& network, const flow::Graph& graph, flow::BlockId from,
                                flow::BlockId to) {
  const SubBlockId source_id = network.sub_block_of(graph.blocks[from].first + graph.blocks[from].count - 1);
  const SubBlockId target_id = network.sub_block_of(graph.blocks[to].first);
  const SubBlock& source = network.sub_blocks[source_id];
  std::vector<ArcId> arcs = source.switched;
  if (source.taken) arcs.push_back(*source.taken);
  if (source.onward) arcs.push_back(*source.onward);
  std::erase_if(arcs, [&](ArcId arc) { return network.destination_of(arc) != target_id; });
  const std::optional<ArcId> entry_arc = network.sub_blocks[target_id].entry_arc;
  if (graph.instructions[source.last].is_call() && target_id == source_id + 1 && entry_arc)
    arcs.push_back(*entry_arc);
  return arcs;
}

}  // namespace loopglass::count
