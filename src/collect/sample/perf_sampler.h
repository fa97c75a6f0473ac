#pragma once

#include <memory>

#include "collect/sample/events.h"
#include "collect/sample/sampler.h"

namespace loopglass::sample {

/// Samples a process from its next exec on, with all the threads and processes that it starts.
/// Throws Error, as a clause and a way out, if the kernel or the user's limits do not allow it.
std::unique_ptr<Sampler> open_perf_sampler(std::uint32_t pid, const SamplingPlan& plan,
                                           const std::vector<Event>& events);

}  // namespace loopglass::sample
