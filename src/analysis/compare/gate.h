#pragma once

#include "analysis/compare/comparison.h"

namespace loopglass::profile::compare {

/// Finds the program, and the loops with `significant_pct` of a run, that are more than `limit_pct` slower
/// than in the first variant.
Gate judge(const Comparison& comparison, double limit_pct, double significant_pct);

}  // namespace loopglass::profile::compare
