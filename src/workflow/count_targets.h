#pragma once

#include <vector>

#include "collect/count/target.h"
#include "experiment/experiment.h"

namespace loopglass::workflow {

/// The functions that hold nearly all the time. Those that it makes no sense to count come with the reason.
std::vector<count::Target> choose_count_targets(const experiment::Experiment& experiment);

}  // namespace loopglass::workflow
