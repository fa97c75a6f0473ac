#pragma once

#include <span>
#include <vector>

#include "analysis/profile/profile.h"

namespace loopglass::profile {

/// Whether sampling alone could make the largest of `threads` equal times this much above their mean.
bool explained_by_sampling(double max_samples, double mean_samples, std::size_t threads);

/// Of several pieces of a run's code that do not overlap. It has no timeline.
Timing sum_of(std::span<const Timing* const> parts, const Run& run, std::span<const Thread> threads);

/// Both lists are in the order of their threads, as is their sum.
std::vector<ThreadTime> add_by_thread(std::span<const ThreadTime> left, std::span<const ThreadTime> right);

/// Works out the elapsed time, the concurrency, the deviations and the imbalance from the other fields.
void add_spread(Timing& timing, std::span<const Thread> threads, double wall_time_s);

}  // namespace loopglass::profile
