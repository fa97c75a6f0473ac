#include "collect/count/edge_profile.h"

#include <algorithm>
#include <numeric>

namespace loopglass::count {
namespace {

std::size_t vertex_count(std::span<const Arc> arcs) {
  VertexId last = outside;
  for (const Arc& arc : arcs) last = std::max({last, arc.from, arc.to});
  return last + std::size_t{1};
}

VertexId find_root(std::vector<VertexId>& parents, VertexId vertex) {
  while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
  return vertex;
}

struct Balance {
  std::uint64_t surplus = 0;  // Known inflow less known outflow, modulo 2^64.
  std::uint32_t unknown_arcs = 0;
  ArcId unknown_ids = 0;  // Their exclusive or, which names the last one.
};

}  // namespace

// Kruskal's algorithm: the dearest arcs form a spanning forest, and the rest are counted.
void place_counters(std::span<Arc> arcs, std::span<const double> costs, CounterId& next) {
  std::vector<ArcId> order(arcs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](ArcId id) { return costs[id]; });
  std::vector<VertexId> parents(vertex_count(arcs));
  std::iota(parents.begin(), parents.end(), 0);
  for (const ArcId id : order) {
    Arc& arc = arcs[id];
    const VertexId from = find_root(parents, arc.from);
    const VertexId to = find_root(parents, arc.to);
    if (from == to || from == outside || to == outside)
      arc.counter = next++;
    else
      parents[from] = to;
  }
}

std::optional<std::vector<std::uint64_t>> solve_traversals(std::span<const Arc> arcs,
                                                           std::span<const std::uint64_t> counters) {
  std::vector<std::uint64_t> traversals(arcs.size());
  std::vector<Balance> balances(vertex_count(arcs));
  const auto settle = [&](ArcId id, std::uint64_t count) {
    traversals[id] = count;
    balances[arcs[id].from].surplus -= count;
    balances[arcs[id].to].surplus += count;
  };
  const auto change_unknowns = [&](ArcId id, int change) {
    for (const VertexId end : {arcs[id].from, arcs[id].to}) {
      balances[end].unknown_arcs += change;
      balances[end].unknown_ids ^= id;
    }
  };

  for (ArcId id = 0; id < arcs.size(); ++id) {
    const Arc& arc = arcs[id];
    if (arc.counter == no_counter) {
      change_unknowns(id, +1);
      continue;
    }
    const std::uint64_t total = arc.induction_step < 0 ? -counters[arc.counter] : counters[arc.counter];
    const std::uint64_t step = std::max<std::int64_t>(std::abs(std::int64_t{arc.induction_step}), 1);
    if (total % step != 0) return std::nullopt;
    settle(id, total / step);
  }

  // Peels the forest from its leaves.
  for (VertexId start = 0; start < balances.size(); ++start) {
    for (VertexId leaf = start; balances[leaf].unknown_arcs == 1;) {
      const ArcId id = balances[leaf].unknown_ids;
      const bool leaves = arcs[id].from == leaf;
      settle(id, leaves ? balances[leaf].surplus : -balances[leaf].surplus);
      change_unknowns(id, -1);
      leaf = leaves ? arcs[id].to : arcs[id].from;
    }
  }

  const auto is_off = [](const Balance& balance) { return balance.surplus != 0; };
  const auto is_negative = [](std::uint64_t count) { return static_cast<std::int64_t>(count) < 0; };
  if (std::ranges::any_of(balances, is_off) || std::ranges::any_of(traversals, is_negative))
    return std::nullopt;
  return traversals;
}

}  // namespace loopglass::count
