#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/profile_builder/time_windows.h"

// When the threads of one recording were active, as their samples show.
namespace loopglass::profile {

/// Joins one thread's samples into bursts. A burst ends where a thread that ran steadily has no sample for
/// ten periods. A thread that only ever runs for moments has one long burst: its samples are too sparse to
/// show whom it overlaps.
class ThreadActivity {
 public:
  struct Burst {
    std::uint64_t first_ns = 0;  // The times of samples.
    std::uint64_t last_ns = 0;
    std::uint64_t period_ns = 0;

    /// All the time that its samples stand for.
    TimeSpan whole() const;
    /// Without a period at each end, so that a thread that takes over from another never overlaps it. It may
    /// be empty.
    TimeSpan core() const;
  };

  void add_sample(std::uint64_t time_ns, std::uint64_t weight_ns);
  std::span<const Burst> bursts() const { return bursts_; }
  /// From the core of its first burst to that of its last.
  TimeSpan core() const;

 private:
  std::vector<Burst> bursts_;
  std::uint32_t steady_samples_ = 0;
};

/// Whether the threads are one team: none pauses, all overlap, and one is active nearly throughout. No code
/// can then take longer than its longest thread.
bool run_side_by_side(std::span<const ThreadActivity> threads);

/// How many of some spans hold each time.
class OverlapCount {
 public:
  OverlapCount(std::span<const ThreadActivity> threads, TimeSpan (ThreadActivity::Burst::*span_of)() const);
  std::uint32_t at(std::uint64_t time_ns) const;

 private:
  std::vector<std::uint64_t> begins_ns_;  // Both are sorted.
  std::vector<std::uint64_t> ends_ns_;
};

}  // namespace loopglass::profile
