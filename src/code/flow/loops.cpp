// A loop-nesting forest, by Ramalingam's general scheme: a loop is a strongly connected set of blocks, and
// taking its header away leaves the loops nested in it.
// With one entry, that is the header. With several, the choice decides how the loops nest.
#include "code/flow/loops.h"

#include <algorithm>
#include <numeric>

#include "code/flow/components.h"
#include "code/flow/dominators.h"
#include "code/flow/merged_nests.h"

namespace loopglass::flow {
namespace {

constexpr std::size_t max_header_candidates = 24;

SortedBlocks without(SortedBlocks region, BlockId block) {
  std::erase(region, block);
  return region;
}

class ForestBuilder {
 public:
  explicit ForestBuilder(const Graph& graph)
      : graph_(graph), finder_(graph), is_root_(graph.blocks.size()), is_nested_(graph.blocks.size()) {
    for (const BlockId root : graph.roots) is_root_[root] = true;
    forest_.innermost_loop_of.resize(graph.blocks.size());
  }

  LoopForest build() && {
    SortedBlocks all(graph_.blocks.size());
    std::iota(all.begin(), all.end(), 0);
    queue_cycles(all, std::nullopt, 1);
    while (!pending_.empty()) {
      Pending next = std::move(pending_.back());
      pending_.pop_back();
      add_loop(std::move(next));
    }
    for (const BlockId block : all)
      if (const auto loop = forest_.innermost_loop_of[block])
        forest_.loops[*loop].own_blocks.push_back(block);
    for (auto id = static_cast<LoopId>(forest_.loops.size()); id-- > 0;) {
      Loop& loop = forest_.loops[id];
      loop.last_nested = loop.children.empty() ? id : forest_.loops[loop.children.back()].last_nested;
    }
    return std::move(forest_);
  }

 private:
  struct Pending {
    SortedBlocks blocks;
    std::optional<LoopId> parent;
    unsigned depth = 0;
  };

  void queue_cycles(const SortedBlocks& region, std::optional<LoopId> parent, unsigned depth) {
    std::vector<SortedBlocks> cycles = finder_.cycles_in(region);
    for (auto cycle = cycles.rbegin(); cycle != cycles.rend(); ++cycle)
      pending_.push_back({std::move(*cycle), parent, depth});
  }

  void add_loop(Pending pending) {
    current_ = forest_.loops.size();
    Loop loop{.blocks = std::move(pending.blocks), .parent = pending.parent};
    for (const BlockId block : loop.blocks) forest_.innermost_loop_of[block] = current_;
    for (const BlockId block : loop.blocks)
      if (is_root_[block] || !std::ranges::all_of(graph_.blocks[block].predecessors,
                                                  [&](BlockId from) { return is_inside(from); }))
        loop.entries.push_back(block);
    loop.header = choose_header(loop);
    if (pending.depth < max_loop_depth && loop.blocks.size() > 1)
      queue_cycles(without(loop.blocks, loop.header), current_, pending.depth + 1);
    if (loop.parent) forest_.loops[*loop.parent].children.push_back(current_);
    forest_.loops.push_back(std::move(loop));
  }

  bool is_inside(BlockId block) const { return forest_.innermost_loop_of[block] == current_; }

  BlockId choose_header(const Loop& loop) {
    if (loop.blocks.size() == 1 || loop.entries.empty()) return loop.blocks.front();
    const std::vector<BlockId> entries = loop.entries.size() == 1 ? loop.entries : usual_entries(loop);
    if (entries.size() == 1)
      return find_outer_part(graph_, loop.blocks, entries.front()).value_or(entries.front());
    if (const std::optional<BlockId> handler = merge_threaded_handlers(entries)) return *handler;
    return best_candidate(loop, entries);
  }

  /// Without those that only a landing pad, or other code off the usual way, leads to.
  std::vector<BlockId> usual_entries(const Loop& loop) {
    if (!dominators_) dominators_.emplace(graph_);
    std::vector<BlockId> entries = loop.entries;
    std::erase_if(entries, [&](BlockId entry) {
      return std::ranges::none_of(
                 graph_.blocks[entry].predecessors,
                 [&](BlockId from) { return !is_inside(from) && dominators_->share_root(from, entry); }) &&
             (graph_.roots.empty() || entry != graph_.roots.front());
    });
    return entries.empty() ? loop.entries : entries;
  }

  /// In an interpreter whose handlers each jump to all the others, every handler would head a loop of its
  /// own.
  std::optional<BlockId> merge_threaded_handlers(std::vector<BlockId> entries) {
    std::erase_if(entries, [&](BlockId entry) {
      return std::ranges::none_of(graph_.blocks[entry].predecessors, [&](BlockId from) {
        return is_inside(from) && is_table_jump(graph_.blocks[from]);
      });
    });
    if (entries.size() < 3) return std::nullopt;
    for (const BlockId handler : entries) finder_.ignore_table_edges_to(handler);
    return entries.front();
  }

  /// Marks the blocks of natural loops: those closed by an edge to a block that dominates its source.
  void mark_natural_loops(const Loop& loop) {
    std::vector<std::pair<BlockId, BlockId>> pending;  // A block, and the header of a loop that it is in.
    for (const BlockId block : loop.blocks) {
      is_nested_[block] = false;
      for (const BlockId from : graph_.blocks[block].predecessors)
        if (is_inside(from) && dominators_->dominates(block, from)) pending.emplace_back(from, block);
    }
    // Outer loops first, so that a block that is marked already has had its predecessors marked.
    std::ranges::stable_sort(pending, std::greater(),
                             [&](auto edge) { return dominators_->rank(edge.second); });
    while (!pending.empty()) {
      const auto [block, header] = pending.back();
      pending.pop_back();
      is_nested_[header] = true;
      if (is_nested_[block] || !is_inside(block)) continue;
      is_nested_[block] = true;
      for (const BlockId from : graph_.blocks[block].predecessors) pending.emplace_back(from, header);
    }
  }

  /// Natural loops are real, so the header must lie outside them. Cycles that are left beside them come from
  /// the branches of the loop's body, so the best header leaves the fewest.
  BlockId best_candidate(const Loop& loop, std::vector<BlockId> candidates) {
    const BlockId first_entry = candidates.front();
    mark_natural_loops(loop);
    // After the entries: the blocks where paths join, and those that natural loops exit to.
    for (const BlockId block : loop.blocks) {
      const std::vector<BlockId>& from = graph_.blocks[block].predecessors;
      if (from.size() > 1 || is_nested_[from.front()]) candidates.push_back(block);
    }
    std::erase_if(candidates, [&](BlockId block) { return is_nested_[block]; });
    if (candidates.empty()) return first_entry;
    candidates.resize(std::min(candidates.size(), max_header_candidates));
    std::vector<std::size_t> left;
    left.reserve(candidates.size());
    for (const BlockId header : candidates) left.push_back(blocks_left_in_cycles(loop, header));
    return candidates[std::ranges::min_element(left) - left.begin()];
  }

  std::size_t blocks_left_in_cycles(const Loop& loop, BlockId header) {
    std::size_t count = 0;
    for (const SortedBlocks& cycle : finder_.cycles_in(without(loop.blocks, header))) count += cycle.size();
    return count;
  }

  const Graph& graph_;
  CycleFinder finder_;
  std::optional<Dominators> dominators_;  // Only loops with several entries need them.
  std::vector<bool> is_root_;
  std::vector<bool> is_nested_;
  std::vector<Pending> pending_;
  LoopForest forest_;
  LoopId current_ = 0;
};

}  // namespace

LoopForest find_loops(const Graph& graph) { return ForestBuilder(graph).build(); }

}  // namespace loopglass::flow
