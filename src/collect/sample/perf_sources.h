#pragma once

#include <linux/perf_event.h>

#include "collect/sample/events.h"
#include "collect/sample/perf_records.h"
#include "collect/sample/ring_shapes.h"

namespace loopglass::sample {

/// One perf event, which is opened once on each CPU.
struct PerfSource {
  perf_event_attr attributes{};
  experiment::MetricIndex metric = time_metric;
  std::uint64_t weight = 0;    // Of a sample, or of each occurrence if the sample tells its period.
  bool replaces_next = false;  // Its sample stands in for the thread's next plain one.
  bool may_be_multiplexed = false;

  PerfLayout layout() const {
    return {host_architecture, attributes.sample_type, attributes.read_format, attributes.sample_regs_user,
            true};
  }
};

/// A program that steps by the clock would meet a round period at the same point of each step. This one is a
/// few percent longer, by a `chance` from 0 to 1, so that samples pass through a whole step within 70 of
/// them.
std::uint64_t unround_period_ns(std::uint64_t period_ns, double chance);

/// The first source owns the main ring and reports mappings and tasks; the second owns the stack ring.
inline constexpr std::size_t main_source = 0;
inline constexpr std::size_t stack_source = 1;
std::vector<PerfSource> perf_sources(const SamplingPlan& plan, std::uint64_t period_ns,
                                     const RingShape& shape, const std::vector<Event>& events,
                                     bool sees_kernel);

}  // namespace loopglass::sample
