#pragma once

#include "analysis/compare/comparison.h"

namespace loopglass::profile::compare {

/// If the variants differ in their workers, fills in each outcome's scaling, and the study.
void study_scaling(Comparison& comparison, bool is_weak);

}  // namespace loopglass::profile::compare
