#pragma once

#include <span>

#include "analysis/profile/profile.h"

namespace loopglass::profile {

struct Opportunity {
  double coverage_pct = 0;
  double speedup = 1;
};

/// Amdahl's law over the loops, the most rewarding first.
WhatIf what_if(std::span<const Opportunity> loops);

/// Of all loops, listed or not.
struct LoopTotals {
  double in_loops_pct = 0;
  double in_innermost_pct = 0;
  DiscardedLoops discarded;
};

/// The functions have their rates.
Program summarize_program(const Profile& profile, const LoopTotals& totals);

}  // namespace loopglass::profile
