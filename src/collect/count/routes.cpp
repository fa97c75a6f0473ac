#include "collect/count/routes.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace loopglass::count {
namespace {

using isa::Control;

constexpr VertexId top_of(PieceId piece) { return 2 * piece + 1; }
constexpr VertexId bottom_of(PieceId piece) { return 2 * piece + 2; }

class RouteFinder {
 public:
  RouteFinder(const flow::Graph& graph, std::span<const AddressRange> ranges)
      : graph_(graph), ranges_(ranges) {}

  Routes find(std::span<const Entrance> entrances) {
    std::vector<Door> doors(graph_.instructions.size());
    for (const Entrance& entrance : entrances)
      if (const auto index = instruction_at(entrance.address))
        doors[*index] = std::max(doors[*index], entrance.door);
    cut_pieces(doors);
    for (PieceId id = 0; id < routes_.pieces.size(); ++id) add_exits(id);
    mark_reached();
    for (PieceId id = 0; id < routes_.pieces.size(); ++id)
      if (routes_.pieces[id].door != Door::none) routes_.pieces[id].entrance = add_arc(outside, top_of(id));
    return std::move(routes_);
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
    const PieceId piece = routes_.piece_of(*index);
    if (routes_.pieces[piece].first != *index)
      fail("Control reaches {:#x}, in the middle of one of its blocks.", address.value);
    return top_of(piece);
  }

  ArcId add_arc(VertexId from, VertexId to) {
    routes_.arcs.push_back({from, to});
    return routes_.arcs.size() - 1;
  }

  void cut_pieces(const std::vector<Door>& doors) {
    for (flow::BlockId id = 0; id < graph_.blocks.size(); ++id) {
      const flow::Block& block = graph_.blocks[id];
      for (std::uint32_t i = block.first; i < block.first + block.count; ++i) {
        if (i == block.first || doors[i] != Door::none ||
            graph_.instructions[i - 1].control != Control::next) {
          const PieceId piece = routes_.pieces.size();
          routes_.pieces.push_back(
              {.first = i, .block = id, .door = doors[i], .body = add_arc(top_of(piece), bottom_of(piece))});
        }
        routes_.pieces.back().last = i;
      }
    }
  }

  void add_exits(PieceId id) {
    Piece& piece = routes_.pieces[id];
    const isa::Instruction& last = graph_.instructions[piece.last];
    const bool falls = last.control == Control::next || last.control == Control::branch;
    if (last.control == Control::jump || last.control == Control::branch)
      piece.taken = add_arc(bottom_of(id), vertex_at(last.target));
    if (last.control != Control::jump)
      piece.onward = add_arc(bottom_of(id), falls ? vertex_at(last.end()) : outside);
    if (last.control == Control::indirect_jump)
      for (const flow::BlockId block : possible_targets(piece))
        piece.switched.push_back(
            add_arc(bottom_of(id), top_of(routes_.piece_of(graph_.blocks[block].first))));
  }

  /// Where the table of an indirect jump is unknown, any block may be in it.
  std::vector<flow::BlockId> possible_targets(const Piece& piece) const {
    std::vector<flow::BlockId> targets = graph_.blocks[piece.block].successors;
    const std::optional<isa::Access>& access = graph_.instructions[piece.last].access;
    const bool through_global =
        access && access->base == isa::no_register && access->index == isa::no_register;
    if (targets.empty() && !through_global)
      for (flow::BlockId block = 0; block < graph_.blocks.size(); ++block) targets.push_back(block);
    return targets;
  }

  bool returns_to_next_piece(PieceId id) const {
    const Piece& piece = routes_.pieces[id];
    const isa::Instruction& last = graph_.instructions[piece.last];
    if (!last.is_call() || id + 1 == routes_.pieces.size()) return false;
    const Piece& next = routes_.pieces[id + 1];
    return graph_.instructions[next.first].address == last.end() &&
           (next.block == piece.block ||
            std::ranges::count(graph_.blocks[piece.block].successors, next.block) > 0);
  }

  /// Also opens a door behind each call that it reaches.
  void mark_reached() {
    std::vector<PieceId> pending;
    const auto reach = [&](std::optional<PieceId> id) {
      if (id && !std::exchange(routes_.pieces[*id].reached, true)) pending.push_back(*id);
    };
    for (PieceId id = 0; id < routes_.pieces.size(); ++id)
      if (routes_.pieces[id].door != Door::none) reach(id);
    while (!pending.empty()) {
      const PieceId id = pending.back();
      pending.pop_back();
      const Piece& piece = routes_.pieces[id];
      if (piece.taken) reach(routes_.destination_of(*piece.taken));
      if (piece.onward) reach(routes_.destination_of(*piece.onward));
      for (const ArcId arc : piece.switched) reach(routes_.destination_of(arc));
      if (returns_to_next_piece(id)) {
        routes_.pieces[id + 1].door = std::max(routes_.pieces[id + 1].door, Door::by_call);
        reach(id + 1);
      }
    }
  }

  const flow::Graph& graph_;
  std::span<const AddressRange> ranges_;
  Routes routes_;
};

}  // namespace

std::optional<PieceId> Routes::destination_of(ArcId arc) const {
  if (arcs[arc].to == outside) return std::nullopt;
  return (arcs[arc].to - 1) / 2;
}

PieceId Routes::piece_of(std::uint32_t instruction) const {
  return std::ranges::lower_bound(pieces, instruction, {}, &Piece::last) - pieces.begin();
}

Routes find_routes(const flow::Graph& graph, std::span<const AddressRange> ranges,
                   std::span<const Entrance> entrances) {
  return RouteFinder(graph, ranges).find(entrances);
}

std::vector<ArcId> arcs_of_edge(const Routes& routes, const flow::Graph& graph, flow::BlockId from,
                                flow::BlockId to) {
  const PieceId source_id = routes.piece_of(graph.blocks[from].first + graph.blocks[from].count - 1);
  const PieceId target_id = routes.piece_of(graph.blocks[to].first);
  const Piece& source = routes.pieces[source_id];
  std::vector<ArcId> arcs = source.switched;
  if (source.taken) arcs.push_back(*source.taken);
  if (source.onward) arcs.push_back(*source.onward);
  std::erase_if(arcs, [&](ArcId arc) { return routes.destination_of(arc) != target_id; });
  const std::optional<ArcId> entrance = routes.pieces[target_id].entrance;
  if (graph.instructions[source.last].is_call() && target_id == source_id + 1 && entrance)
    arcs.push_back(*entrance);
  return arcs;
}

}  // namespace loopglass::count
