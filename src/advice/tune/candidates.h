#pragma once

#include <optional>
#include <vector>

#include "advice/advisor/advice.h"

namespace loopglass::tune {

/// A change that is worth a trial.
struct Candidate {
  advice::Remedy step;
  std::optional<double> promised;
  /// Milder changes to try, if this one gives wrong results.
  std::vector<advice::Remedy> parts;
};

struct Means {
  bool can_build = false;
  bool has_several_sources = false;
};

/// The likeliest first: the advice's own remedies, then what the profile makes plausible.
std::vector<Candidate> candidates_for(const profile::Profile& profile, const advice::Advice& advice,
                                      Means means);

/// `base`, and `step` too.
advice::Remedy combined(advice::Remedy base, const advice::Remedy& step);
bool needs_another_build(const advice::Remedy& a, const advice::Remedy& b);

}  // namespace loopglass::tune
