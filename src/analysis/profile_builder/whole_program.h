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

/// All but the time in loops, which must count the loops that are not listed too.
Program summarize_program(const Profile& profile);

}  // namespace loopglass::profile
