#pragma once

#include <memory>

#include "record/environment.h"
#include "record/sampler.h"

namespace loopglass::record {

/// Samples each dynamically linked process that has the environment, to which it adds the agent.
/// Throws Error if the agent is not installed, or there is no shared memory.
std::unique_ptr<Sampler> open_timer_sampler(const SamplingPlan& plan, Environment& environment);

/// The kernel looks at CPU timers only at its tick, so this is the most that the timer can give.
unsigned kernel_tick_hz();

/// From a line of /proc/PID/maps.
std::optional<CodeMapped> parse_maps_line(std::string_view line);

}  // namespace loopglass::record
