#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/dataflow/loop_exits.h"
#include "analysis/observed/loop_start.h"

namespace loopglass::observed {

/// How far one entry of a loop had come, in iterations.
struct LoopPosition {
  std::optional<std::int64_t> done;  // With the one under way.
  std::optional<std::int64_t> left;  // Until its counter reaches the bound.
};

struct TripCount {
  double iterations = 0;  // An entry.
  bool is_exact = false;
  bool varies = false;
};

/// Reads a loop's progress from its counters.
class TripCounter {
 public:
  /// `path` is the region's main path, and must outlive this.
  TripCounter(const flow::FunctionFlow& flow, const flow::Region& region, flow::Route path,
              const isa::Convention& convention);

  /// `evaluator` stands at the end of the iteration under way.
  LoopPosition progress_of(const flow::Evaluator& evaluator) const;
  /// Whether the snapshots allow that the loop runs until its counter reaches the bound.
  bool runs_to_its_bound(std::span<const LoopPosition> snapshots) const;
  std::optional<TripCount> estimate(std::span<const LoopPosition> snapshots) const;

 private:
  flow::Route path_;
  flow::Clobber irregular_;  // What the paths change by different amounts.
  std::vector<dataflow::ExitTest> tests_;
  bool has_one_exit_;
  std::vector<std::vector<StartValue>> starts_;  // By the way in.
};

}  // namespace loopglass::observed
