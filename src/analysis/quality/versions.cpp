#include "analysis/quality/versions.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

namespace loopglass::quality {
namespace {

using flow::LoopId;

// Versions of a loop lie close together, so these limits keep the work in proportion to the loops.
constexpr std::size_t most_blocks_between_versions = 512;
constexpr int most_neighbours_in_group = 16;

/// The compiler gives a few instructions of each version the lines of their neighbours, so most of the lines,
/// and not all, must be shared.
bool is_same_source(const binary::SourceRange& a, const binary::SourceRange& b) {
  // One call can bring in many loops of a library.
  if (a.inlined_from && b.inlined_from && !is_same_source(*a.inlined_from, *b.inlined_from)) return false;
  const bool share_an_end = a.first_line == b.first_line || a.last_line == b.last_line;
  return line_overlap(a, b) >= (share_an_end ? 0.5 : 0.75) && a.instance == b.instance && a.file == b.file;
}

/// Which loops can run after which, within one iteration of the loops around both.
class Succession {
 public:
  explicit Succession(const flow::FunctionFlow& flow) : flow_(flow), visits_(flow.graph.blocks.size()) {}

  /// The loops that come next after `from`, with only blocks of `around` between.
  std::vector<LoopId> followers(LoopId from, std::optional<LoopId> around) {
    const flow::LoopForest& forest = flow_.forest;
    ++visit_;
    if (around) visits_[forest.loops[*around].header] = visit_;
    pending_.assign(1, forest.loops[from].header);
    const std::size_t most_blocks = forest.loops[from].blocks.size() + most_blocks_between_versions;
    std::vector<LoopId> found;
    for (std::size_t done = 0; done < std::min(pending_.size(), most_blocks); ++done) {
      for (const flow::BlockId next : flow_.graph.blocks[pending_[done]].successors) {
        if (std::exchange(visits_[next], visit_) == visit_) continue;
        const auto holder = forest.innermost_loop_of[next];
        if (holder == around || forest.encloses(from, holder))
          pending_.push_back(next);
        else if (holder)
          found.push_back(*holder);
      }
    }
    return found;
  }

  /// With no other loop between them.
  bool leads_to(LoopId from, LoopId to) {
    const flow::LoopForest& forest = flow_.forest;
    auto around = forest.loops[from].parent;
    while (around && !forest.encloses(*around, to)) around = forest.loops[*around].parent;
    return std::ranges::any_of(followers(from, around),
                               [&](LoopId next) { return forest.encloses(to, next); });
  }

 private:
  const flow::FunctionFlow& flow_;
  std::vector<std::uint32_t> visits_;  // By block: the last search that came there.
  std::uint32_t visit_ = 0;
  std::vector<flow::BlockId> pending_;
};

/// Whether `rest` does the same work as `wide` on fewer elements at a time.
bool does_less_of_the_same(const Quality& wide, const Quality& rest) {
  if (!wide.elements_per_iteration || !rest.elements_per_iteration || wide.flops == 0) return false;
  const double ratio = *wide.elements_per_iteration / *rest.elements_per_iteration;
  return ratio > 1 && std::abs(wide.flops - ratio * rest.flops) < 0.01 &&
         std::abs(wide.bytes_stored - ratio * rest.bytes_stored) < 0.01;
}

/// How much a loop does at a time. An outer loop is as wide as the widest that it holds.
std::vector<std::pair<double, double>> widths_of(const flow::LoopForest& forest,
                                                 std::span<const LoopFacts> loops) {
  std::vector<std::pair<double, double>> widths(loops.size());
  for (auto loop = static_cast<LoopId>(loops.size()); loop-- > 0;) {
    const Quality& quality = loops[loop].quality;
    if (forest.loops[loop].children.empty())
      widths[loop] = {quality.elements_per_iteration.value_or(1), std::round(quality.flops)};
    if (const auto parent = forest.loops[loop].parent)
      widths[*parent] = std::max(widths[*parent], widths[loop]);
  }
  return widths;
}

class Grouping {
 public:
  Grouping(const flow::FunctionFlow& flow, std::span<const LoopFacts> loops)
      : forest_(flow.forest),
        loops_(loops),
        widths_(widths_of(forest_, loops)),
        succession_(flow),
        leaders_(loops.size()) {}

  std::vector<LoopVersion> group() && {
    std::vector<LoopId> widest_first(loops_.size());
    std::iota(widest_first.begin(), widest_first.end(), 0);
    std::ranges::stable_sort(widest_first, std::greater{}, [&](LoopId loop) { return widths_[loop]; });
    std::vector<LoopVersion> versions(loops_.size());
    for (const LoopId loop : widest_first) {
      if (Group* group = find_group(loop)) {
        versions[loop] = {group->main, version_in(*group, loop)};
        group->members.insert(loop);
      } else {
        versions[loop] = {loop, Version::main};
        start_group(loop);
      }
    }
    return versions;
  }

 private:
  struct Group {
    LoopId main = 0;
    std::set<LoopId> members;  // None is nested in another.
  };
  /// The instance, the file, and the first line.
  using SourceKey = std::tuple<std::uint64_t, std::string_view, std::int64_t>;

  bool is_innermost(LoopId loop) const { return forest_.loops[loop].children.empty(); }

  void start_group(LoopId main) {
    const std::size_t index = groups_.size();
    groups_.push_back({main, {main}});
    if (const auto& source = loops_[main].source)
      by_source_.emplace(SourceKey{source->instance, source->file, source->first_line}, index);
    if (!is_innermost(main) || loops_[main].quality.flops == 0) return;
    for (const LoopId next : succession_.followers(main, forest_.loops[main].parent))
      leaders_[next].push_back(index);
  }

  /// The widest group that it is a version of.
  Group* find_group(LoopId loop) {
    std::size_t best = groups_.size();
    const auto& source = loops_[loop].source;
    if (source) {
      // A range that shares half its lines with this one starts at most this one's length before it.
      const std::int64_t length = std::int64_t{source->last_line} - source->first_line + 1;
      const SourceKey last{source->instance, source->file, source->last_line};
      for (auto next = by_source_.lower_bound({source->instance, source->file, source->first_line - length});
           next != by_source_.end() && next->first <= last; ++next) {
        const Group& group = groups_[next->second];
        if (next->second < best && is_innermost(loop) == is_innermost(group.main) &&
            is_same_source(*source, *loops_[group.main].source) && !is_nested_with(group, loop))
          best = next->second;
      }
    }
    // With no line table, only a remainder that follows its loop at once can be told.
    for (const std::size_t index : leaders_[loop]) {
      const LoopId main = groups_[index].main;
      if (!(source && loops_[main].source) && is_innermost(loop) &&
          forest_.loops[loop].parent == forest_.loops[main].parent &&
          does_less_of_the_same(loops_[main].quality, loops_[loop].quality))
        best = std::min(best, index);
    }
    return best < groups_.size() ? &groups_[best] : nullptr;
  }

  bool is_nested_with(const Group& group, LoopId loop) const {
    const auto after = group.members.lower_bound(loop);
    return (after != group.members.end() && forest_.encloses(loop, *after)) ||
           (after != group.members.begin() && forest_.encloses(*std::prev(after), loop));
  }

  Version version_in(const Group& group, LoopId loop) {
    auto first = group.members.lower_bound(loop);
    auto last = first;
    for (int step = 0; step < most_neighbours_in_group; ++step) {
      if (first != group.members.begin()) --first;
      if (last != group.members.end()) ++last;
    }
    const auto borders = [&](bool before) {
      return std::any_of(first, last, [&](LoopId wider) {
        return widths_[wider] > widths_[loop] &&
               succession_.leads_to(before ? loop : wider, before ? wider : loop);
      });
    };
    if (borders(false)) return Version::tail;
    return borders(true) ? Version::peel : Version::alternate;
  }

  const flow::LoopForest& forest_;
  std::span<const LoopFacts> loops_;
  std::vector<std::pair<double, double>> widths_;
  Succession succession_;
  std::vector<Group> groups_;  // The widest first.
  std::multimap<SourceKey, std::size_t> by_source_;
  std::vector<std::vector<std::size_t>> leaders_;  // By loop: the groups whose main version it follows.
};

}  // namespace

std::vector<LoopVersion> group_versions(const flow::FunctionFlow& flow, std::span<const LoopFacts> loops) {
  return Grouping(flow, loops).group();
}

}  // namespace loopglass::quality
