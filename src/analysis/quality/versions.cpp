#include "analysis/quality/versions.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace loopglass::quality {
namespace {

using flow::LoopId;

bool encloses(const flow::LoopForest& forest, LoopId outer, std::optional<LoopId> inner) {
  while (inner && inner != outer) inner = forest.loops[*inner].parent;
  return inner.has_value();
}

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

  /// With no other loop between them.
  bool leads_to(LoopId from, LoopId to) {
    const flow::LoopForest& forest = flow_.forest;
    auto around = forest.loops[from].parent;
    while (around && !encloses(forest, *around, to)) around = forest.loops[*around].parent;
    ++visit_;
    if (around) visits_[forest.loops[*around].header] = visit_;
    pending_.assign(1, forest.loops[from].header);
    while (!pending_.empty()) {
      const flow::BlockId block = pending_.back();
      pending_.pop_back();
      for (const flow::BlockId next : flow_.graph.blocks[block].successors) {
        if (std::exchange(visits_[next], visit_) == visit_) continue;
        const auto holder = forest.innermost_loop_of[next];
        if (encloses(forest, to, holder)) return true;
        if (holder == around || encloses(forest, from, holder)) pending_.push_back(next);
      }
    }
    return false;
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

struct Grouping {
  const flow::LoopForest& forest;
  std::span<const LoopFacts> loops;
  Succession succession;

  bool is_innermost(LoopId loop) const { return forest.loops[loop].children.empty(); }

  bool is_version_of(LoopId loop, LoopId main) {
    const auto& source = loops[loop].source;
    const auto& main_source = loops[main].source;
    if (is_innermost(loop) != is_innermost(main)) return false;
    if (source && main_source) return is_same_source(*source, *main_source);
    // With no line table, only a remainder that follows its loop at once can be told.
    return is_innermost(loop) && forest.loops[loop].parent == forest.loops[main].parent &&
           does_less_of_the_same(loops[main].quality, loops[loop].quality) && succession.leads_to(main, loop);
  }
};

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

}  // namespace

std::vector<LoopVersion> group_versions(const flow::FunctionFlow& flow, std::span<const LoopFacts> loops) {
  const auto widths = widths_of(flow.forest, loops);
  std::vector<LoopId> widest_first(loops.size());
  std::iota(widest_first.begin(), widest_first.end(), 0);
  std::ranges::stable_sort(widest_first, std::greater{}, [&](LoopId loop) { return widths[loop]; });

  Grouping grouping{flow.forest, loops, Succession(flow)};
  std::vector<LoopVersion> versions(loops.size());
  std::vector<std::vector<LoopId>> groups;  // Each with its main version first.
  for (const LoopId loop : widest_first) {
    const auto is_nested_with = [&](LoopId other) {
      return encloses(flow.forest, other, loop) || encloses(flow.forest, loop, other);
    };
    const auto group = std::ranges::find_if(groups, [&](const std::vector<LoopId>& members) {
      return grouping.is_version_of(loop, members.front()) && std::ranges::none_of(members, is_nested_with);
    });
    if (group == groups.end()) {
      groups.push_back({loop});
      versions[loop] = {loop, Version::main};
      continue;
    }
    const LoopId main = group->front();
    const auto borders = [&](bool before) {
      return std::ranges::any_of(*group, [&](LoopId wider) {
        return widths[wider] > widths[loop] &&
               grouping.succession.leads_to(before ? loop : wider, before ? wider : loop);
      });
    };
    versions[loop] = {main, borders(false)  ? Version::tail
                            : borders(true) ? Version::peel
                                            : Version::alternate};
    group->push_back(loop);
  }
  return versions;
}

}  // namespace loopglass::quality
