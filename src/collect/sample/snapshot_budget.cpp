#include "collect/sample/snapshot_budget.h"

namespace loopglass::sample {

bool SnapshotBudget::admits(experiment::Location location) {
  Region& region =
      regions_[std::uint64_t{location.module} << 40 ^ location.offset.value / policy_.region_bytes];
  const std::uint64_t smallest_gap = std::uint64_t{1} << (kept_ / policy_.batch);
  const std::uint64_t gap = smallest_gap + region.seen_at_last_kept / policy_.slowness;
  if (++region.seen - region.seen_at_last_kept < gap) return false;
  region.seen_at_last_kept = region.seen;
  ++kept_;
  return true;
}

}  // namespace loopglass::sample
