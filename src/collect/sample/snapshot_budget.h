#pragma once

#include <unordered_map>

#include "experiment/recording.h"

namespace loopglass::sample {

/// Chooses the samples whose registers or stack are kept. Each region of code has its own count, so a loop
/// that starts late gets as many as one that started first; what a region keeps grows with the logarithm of
/// its samples; and the more that has been kept in all, the hotter a region must be to get more.
class SnapshotBudget {
 public:
  struct Policy {
    std::uint64_t region_bytes;
    std::uint64_t slowness;  // A region's gap between snapshots is its samples so far, divided by this.
    std::uint64_t batch;     // Each time that this many have been kept, the smallest gap doubles.
  };

  explicit SnapshotBudget(Policy policy) : policy_(policy) {}

  /// Counts a sample, and says whether to keep it.
  bool admits(experiment::Location location);

 private:
  struct Region {
    std::uint64_t seen = 0;
    std::uint64_t seen_at_last_kept = 0;
  };

  Policy policy_;
  std::uint64_t kept_ = 0;
  std::unordered_map<std::uint64_t, Region> regions_;
};

}  // namespace loopglass::sample
