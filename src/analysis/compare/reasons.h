#pragma once

#include <string>
#include <vector>

#include "analysis/compare/digest.h"

namespace loopglass::profile::compare {

/// How one piece of code differs between two runs, in ways that bear on its time. Phrases, the weightiest
/// first. `direction` is the sign of the change in time, or 0 within noise; what cannot have caused a change
/// is left out.
std::vector<std::string> reasons_for(Side before, Side after, int direction);

}  // namespace loopglass::profile::compare
