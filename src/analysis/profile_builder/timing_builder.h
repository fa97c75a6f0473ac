#pragma once

#include <span>

#include "analysis/profile/timing.h"
#include "analysis/profile_builder/sample_sums.h"

namespace loopglass::profile {

/// Turns sums of samples into the time columns.
class TimingBuilder {
 public:
  TimingBuilder(const SampleSums& sums, const TimeWindows& windows, std::size_t event_count);

  /// Of the parts together.
  Timing timing_of(std::span<const PartId> parts) const;
  double coverage_pct(double seconds) const { return total_s_ > 0 ? 100 * seconds / total_s_ : 0; }
  double total_s() const { return total_s_; }
  /// Timing::elapsed_s of all the code.
  double busy_time_s() const { return busy_time_s_; }
  /// The working threads, which Timing::by_thread numbers.
  const std::vector<Thread>& threads() const { return threads_; }

 private:
  const SampleSums& sums_;
  double wall_s_;
  std::size_t event_count_;
  double total_s_;
  double busy_time_s_ = 0;
  std::vector<Thread> threads_;
  std::vector<std::optional<ThreadId>> working_id_;
};

}  // namespace loopglass::profile
