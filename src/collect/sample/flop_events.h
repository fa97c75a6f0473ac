#pragma once

#include <vector>

#include "collect/sample/events.h"
#include "experiment/recording.h"

namespace loopglass::sample {

/// This machine's FP events with their weights, whether or not they can be opened. Empty if it has none.
std::vector<Counter> flop_counters(const experiment::Host& host);

/// Of the CPUs whose FP events libpfm 4.13 does not give us.
std::vector<Counter> raw_flop_counters(const experiment::Host& host);

}  // namespace loopglass::sample
