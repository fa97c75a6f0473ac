#pragma once

#include <memory>

#include "collect/launch/environment.h"
#include "collect/sample/sampler.h"

namespace loopglass::sample {

/// Samples each dynamically linked process that has the environment, to which it adds the agent.
/// Throws Error if the agent is not installed, or there is no shared memory.
std::unique_ptr<Sampler> open_timer_sampler(const SamplingPlan& plan, launch::Environment& environment);

/// The kernel looks at CPU timers only at its tick, so this is the most that the timer can give.
unsigned kernel_tick_hz();

/// Empty if the time that the tick missed is within 3% of all.
std::optional<std::string> missed_ticks_warning(std::uint64_t missed_ns, std::uint64_t sampled_ns);

}  // namespace loopglass::sample
