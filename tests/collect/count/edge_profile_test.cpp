#include "collect/count/edge_profile.h"

#include <gtest/gtest.h>

#include <random>

#include "collect/count/plan.h"
#include "support/error.h"

namespace loopglass::count {
namespace {

std::vector<std::uint64_t> counters_for(std::span<const Arc> arcs,
                                        std::span<const std::uint64_t> traversals) {
  std::vector<std::uint64_t> counters(arcs.size());
  for (ArcId id = 0; id < arcs.size(); ++id)
    if (arcs[id].counter != no_counter) counters[arcs[id].counter] = traversals[id];
  return counters;
}

TEST(EdgeProfile, RecoversEveryArcOfRandomWalksFromFewerCounters) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const VertexId vertices = 2 + random() % 12;
    std::vector<Arc> arcs;
    for (VertexId from = 0; from < vertices; ++from) {
      arcs.push_back({from, (from + 1) % vertices});  // So that every walk ends.
      arcs.push_back({from, static_cast<VertexId>(random() % vertices)});
    }
    std::vector<std::uint64_t> walked(arcs.size());
    for (VertexId at = outside, steps = 0; steps < 300 || at != outside; ++steps) {
      const ArcId arc = 2 * at + (random() % 4 == 0 ? 1 : 0);
      ++walked[arc];
      at = arcs[arc].to;
    }
    std::vector<double> costs(arcs.size());
    for (double& cost : costs) cost = random() % 100;

    CounterId counters = 0;
    place_counters(arcs, costs, counters);
    EXPECT_EQ(counters, arcs.size() - (vertices - 2));
    EXPECT_EQ(solve_traversals(arcs, counters_for(arcs, walked)), walked);
  }
}

TEST(EdgeProfile, CountsTheCheapestArcOfACycle) {
  std::vector<Arc> arcs = {{outside, 1}, {1, 2}, {2, 1}, {2, outside}};
  CounterId counters = 0;
  place_counters(arcs, std::vector{1.0, 9.0, 3.0, 1.0}, counters);
  EXPECT_EQ(arcs[1].counter, no_counter);
  EXPECT_NE(arcs[2].counter, no_counter);
}

TEST(EdgeProfile, DividesByTheStepOfAnInductionAndRejectsWhatDoesNotAddUp) {
  const std::vector<Arc> arcs = {{outside, 1, 0}, {1, 2, 1, -8}, {2, 1}, {2, outside, 2}};
  const auto solve = [&](std::uint64_t in, std::int64_t moved, std::uint64_t out) {
    return solve_traversals(arcs, std::vector<std::uint64_t>{in, static_cast<std::uint64_t>(moved), out});
  };
  EXPECT_EQ(solve(2, -80, 2), (std::vector<std::uint64_t>{2, 10, 8, 2}));
  EXPECT_EQ(solve(2, -80, 1), std::nullopt);
  EXPECT_EQ(solve(2, -81, 2), std::nullopt);
  EXPECT_EQ(solve(2, -8, 2), std::nullopt);
}

TEST(Plan, IsRejectedWhenCutShortOrChanged) {
  const std::string bytes =
      encode_plan({.functions = {{"key", {16}, "A reason."}}, .shared_memory = "tables"});
  EXPECT_EQ(decode_plan(bytes).functions.at(0).refusal, "A reason.");
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_THROW(decode_plan(changed), Error);
    EXPECT_THROW(decode_plan(bytes.substr(0, i)), Error);
  }
}

}  // namespace
}  // namespace loopglass::count
