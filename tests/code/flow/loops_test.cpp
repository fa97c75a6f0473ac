#include "code/flow/loops.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace loopglass::flow {
namespace {

using ::testing::ElementsAre;
using Edges = std::vector<std::pair<BlockId, BlockId>>;
using Blocks = std::set<BlockId>;

Graph graph_of(const Edges& edges, std::vector<BlockId> roots = {0}) {
  Graph graph{.blocks = std::vector<Block>(1), .roots = std::move(roots)};
  for (const auto& [from, to] : std::set(edges.begin(), edges.end())) {
    graph.blocks.resize(std::max<std::size_t>({graph.blocks.size(), from + 1, to + 1}));
    graph.blocks[from].successors.push_back(to);
    graph.blocks[to].predecessors.push_back(from);
  }
  return graph;
}

Blocks set_of(const std::vector<BlockId>& blocks) { return {blocks.begin(), blocks.end()}; }

Blocks all_blocks(const Graph& graph) {
  std::vector<BlockId> all(graph.blocks.size());
  std::iota(all.begin(), all.end(), 0);
  return set_of(all);
}

// The naive finder, straight from the definitions.

/// The blocks of `region` that are one step or more from `start`.
Blocks reached_from(const Graph& graph, BlockId start, const Blocks& region) {
  Blocks reached;
  for (std::vector<BlockId> pending{start}; !pending.empty();) {
    const BlockId block = pending.back();
    pending.pop_back();
    for (const BlockId next : graph.blocks[block].successors)
      if (region.contains(next) && reached.insert(next).second) pending.push_back(next);
  }
  return reached;
}

std::set<Blocks> naive_cycles(const Graph& graph, const Blocks& region) {
  std::set<Blocks> cycles;
  for (const BlockId block : region) {
    Blocks cycle = reached_from(graph, block, region);
    std::erase_if(cycle, [&](BlockId other) { return !reached_from(graph, other, region).contains(block); });
    if (!cycle.empty()) cycles.insert(cycle);
  }
  return cycles;
}

/// The header, and the blocks that only it leads to and that lead back to it among themselves. Empty if none
/// do.
Blocks naive_natural_loop(const Graph& graph, BlockId header) {
  Blocks others = all_blocks(graph);
  others.erase(header);
  Blocks dominated = reached_from(graph, header, all_blocks(graph));
  if (header != 0) {
    dominated.erase(0);
    for (const BlockId bypassed : reached_from(graph, 0, others)) dominated.erase(bypassed);
  }
  for (const Blocks& cycle : naive_cycles(graph, dominated))
    if (cycle.contains(header)) return cycle;
  return {};
}

/// Every block can be reached, and has at most two successors.
Graph random_graph() {
  const BlockId size = *rc::gen::inRange<BlockId>(1, 14);
  Edges edges;
  for (BlockId block = 0; block < size; ++block) {
    if (block + 1 < size) edges.emplace_back(block, block + 1);
    if (*rc::gen::resize(100, rc::gen::inRange(0, 4)) != 0)
      edges.emplace_back(block, *rc::gen::resize(100, rc::gen::inRange<BlockId>(0, size)));
  }
  return graph_of(edges);
}

std::set<Blocks> loops_under(const LoopForest& forest, std::optional<LoopId> parent) {
  std::set<Blocks> loops;
  for (const Loop& loop : forest.loops)
    if (loop.parent == parent) loops.insert(set_of(loop.blocks));
  return loops;
}

void check_against_naive_finder(const Graph& graph, const LoopForest& forest, LoopId id) {
  const Loop& loop = forest.loops[id];
  Blocks body = set_of(loop.blocks);
  Blocks entries = body;
  std::erase_if(entries, [&](BlockId block) {
    return block != 0 && std::ranges::all_of(graph.blocks[block].predecessors,
                                             [&](BlockId from) { return body.contains(from); });
  });
  RC_ASSERT(set_of(loop.entries) == entries);
  Blocks own = body;
  for (const LoopId child : loop.children) {
    RC_ASSERT(child > id && forest.loops[child].parent == id);
    for (const BlockId block : forest.loops[child].blocks) own.erase(block);
  }
  RC_ASSERT(set_of(loop.own_blocks) == own);
  RC_ASSERT(own.contains(loop.header));
  for (const BlockId block : own) RC_ASSERT(forest.innermost_loop_of[block] == id);
  body.erase(loop.header);
  RC_ASSERT(loops_under(forest, id) == naive_cycles(graph, body));
}

TEST(Loops, AreTheNestedCyclesOfRandomGraphs) {
  EXPECT_TRUE(rc::check([] {
    const Graph graph = random_graph();
    const LoopForest forest = find_loops(graph);
    RC_ASSERT(loops_under(forest, std::nullopt) == naive_cycles(graph, all_blocks(graph)));
    for (LoopId id = 0; id < forest.loops.size(); ++id) check_against_naive_finder(graph, forest, id);
  }));
}

TEST(Loops, IncludeEveryNaturalLoopOfRandomGraphs) {
  EXPECT_TRUE(rc::check([] {
    const Graph graph = random_graph();
    const LoopForest forest = find_loops(graph);
    for (const BlockId header : all_blocks(graph)) {
      const Blocks natural = naive_natural_loop(graph, header);
      if (natural.empty()) continue;
      const Loop& loop = forest.loops.at(forest.innermost_loop_of[header].value());
      RC_ASSERT(loop.header == header);
      if (set_of(loop.blocks) == natural) continue;
      // The one exception: a loop with several entries that has no block outside its natural loops.
      Blocks outside = set_of(loop.blocks);
      for (const BlockId block : loop.blocks)
        for (const BlockId nested : naive_natural_loop(graph, block)) outside.erase(nested);
      RC_ASSERT(loop.entries.size() > 1 && outside.empty());
    }
  }));
}

TEST(Loops, AJumpIntoTheInnerLoopLeavesTheNestAsItWasWritten) {
  // 1 is the inner loop; 2 and 3 close and start the outer one.
  const LoopForest forest = find_loops(graph_of({{0, 1}, {0, 3}, {1, 1}, {1, 2}, {2, 3}, {2, 4}, {3, 1}}));
  ASSERT_EQ(forest.loops.size(), 2);
  EXPECT_EQ(forest.loops[0].header, 3);
  EXPECT_THAT(forest.loops[0].entries, ElementsAre(1, 3));
  EXPECT_THAT(forest.loops[1].blocks, ElementsAre(1));
}

TEST(Loops, AJumpIntoEachArmOfABranchMakesNoInnerLoop) {
  const LoopForest forest =
      find_loops(graph_of({{0, 1}, {0, 2}, {1, 3}, {2, 3}, {3, 4}, {3, 5}, {4, 1}, {4, 2}}));
  ASSERT_EQ(forest.loops.size(), 1);
  EXPECT_EQ(forest.loops[0].header, 3);
}

TEST(Loops, ACatchBlockThatResumesALoopDoesNotMoveItsHeader) {
  const LoopForest forest = find_loops(graph_of({{0, 2}, {2, 1}, {1, 2}, {1, 3}, {4, 1}}, {0, 4}));
  ASSERT_EQ(forest.loops.size(), 1);
  EXPECT_EQ(forest.loops[0].header, 2);
  EXPECT_THAT(forest.loops[0].entries, ElementsAre(1, 2));
}

TEST(Loops, HandlersThatAllJumpToEachOtherAreOneLoop) {
  Edges edges;
  for (BlockId from = 0; from <= 50; ++from)
    for (BlockId to = 1; to <= 50; ++to) edges.emplace_back(from, to);
  const LoopForest forest = find_loops(graph_of(edges));
  ASSERT_EQ(forest.loops.size(), 1);
  EXPECT_EQ(forest.loops[0].own_blocks.size(), 50);
}

TEST(Loops, AHugeLoopNeedsNoDeepStack) {
  constexpr BlockId size = 100'000;
  Edges edges{{0, size / 2}, {size, 1}};
  for (BlockId block = 0; block < size; ++block) edges.emplace_back(block, block + 1);
  const LoopForest forest = find_loops(graph_of(edges));
  ASSERT_EQ(forest.loops.size(), 1);
  EXPECT_EQ(forest.loops[0].blocks.size(), size);
}

TEST(Loops, NestingStopsAtItsLimit) {
  constexpr BlockId depth = 1000;
  Edges edges;
  for (BlockId block = 0; block < 2 * depth; ++block) edges.emplace_back(block, block + 1);
  for (BlockId level = 0; level < depth; ++level) edges.emplace_back(2 * depth - level, 1 + level);
  const LoopForest forest = find_loops(graph_of(edges));
  ASSERT_EQ(forest.loops.size(), max_loop_depth);
  EXPECT_EQ(forest.loops.back().own_blocks.size(), 2 * (depth - max_loop_depth + 1));
}

}  // namespace
}  // namespace loopglass::flow
