#pragma once

#include <span>

#include "profile/tally.h"

namespace loopglass::profile {

/// Whether sampling alone could make the largest of `threads` equal times this much above their mean.
bool explained_by_sampling(double max_samples, double mean_samples, std::size_t threads);

/// Of several pieces of a run's code that do not overlap. It has no timeline.
Timing sum_of(std::span<const Timing* const> parts, const Run& run, std::span<const Thread> threads);

/// Turns sums of samples into the time columns.
class TimeKeeper {
 public:
  TimeKeeper(const Tally& tally, Window window, std::size_t event_count);

  /// Of the parts together.
  Timing timing_of(std::span<const PartId> parts) const;
  double coverage_pct(double seconds) const { return total_s_ > 0 ? 100 * seconds / total_s_ : 0; }
  double total_s() const { return total_s_; }
  double busiest_thread_s() const { return busiest_thread_s_; }
  /// The working threads, which Timing::by_thread numbers.
  const std::vector<Thread>& threads() const { return threads_; }

 private:
  const Tally& tally_;
  double wall_s_;
  std::size_t event_count_;
  double total_s_;
  double busiest_thread_s_ = 0;
  std::vector<Thread> threads_;
  std::vector<std::optional<ThreadId>> working_id_;
};

}  // namespace loopglass::profile
