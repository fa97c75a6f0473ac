#pragma once

#include <memory>
#include <span>
#include <vector>

#include "collect/sample/perf_ring.h"
#include "collect/sample/perf_sources.h"

namespace loopglass::sample {

/// All that is open on one CPU: an event of each source for each task, and the two rings that they share.
class CpuEvents {
 public:
  /// Null if the rings do not fit the locked memory that is left, or all the tasks have ended. Throws Error,
  /// as a clause, if the kernel refuses an event: EventRefused if time could be sampled without it.
  static std::unique_ptr<CpuEvents> open(unsigned cpu, std::span<const std::uint32_t> tasks,
                                         std::vector<PerfSource>& sources, const RingShape& shape);

  RingReader& ring(std::size_t source) { return rings_.at(source).reader(); }
  /// For one event of each source in turn, task after task.
  const std::vector<std::uint64_t>& ids() const { return ids_; }
  /// Becomes readable when the main ring is half full.
  int wake_fd() const { return events_.front().get(); }
  /// For how long the source had a counter. The kernel visits each thread that has inherited it.
  std::uint64_t running_ns(std::size_t source) const;

 private:
  bool add_task(std::vector<Descriptor> events, const RingShape& shape);

  std::size_t source_count_ = 0;
  std::vector<Descriptor> events_;  // As ids_.
  std::vector<std::uint64_t> ids_;
  std::vector<PerfRing> rings_;
};

}  // namespace loopglass::sample
