#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Edge profiling after Knuth and Stevenson, and Ball and Larus: only the arcs outside a maximum spanning
// forest of the flow network are counted, and the conservation of flow gives the rest.
namespace loopglass::count {

using CounterId = std::uint32_t;
using VertexId = std::uint32_t;
using ArcId = std::uint32_t;

inline constexpr VertexId outside = 0;
inline constexpr CounterId no_counter = ~CounterId{0};

/// A way that control takes. What flows into a vertex flows out of it, so most arcs need no counter.
struct Arc {
  VertexId from = outside;
  VertexId to = outside;
  CounterId counter = no_counter;
  std::int32_t induction_step = 0;  // If not 0, a traversal adds this to the counter, and not 1.
};

/// Gives counters, numbered from `next` on, to the cheapest arcs from which all others follow. Every arc to
/// or from the outside gets one: that is more than it takes, and shows a thread that never came out.
void place_counters(std::span<Arc> arcs, std::span<const double> costs, CounterId& next);

/// The traversals of every arc. Empty if the counters contradict one another.
std::optional<std::vector<std::uint64_t>> solve_traversals(std::span<const Arc> arcs,
                                                           std::span<const std::uint64_t> counters);

}  // namespace loopglass::count
