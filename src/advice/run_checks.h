#pragma once

#include <string>
#include <vector>

#include "advice/advice.h"

namespace loopglass::advice {

/// What is wrong with the way that the program was run, as sentences.
std::vector<std::string> check_run(const profile::Profile& profile, const Advice& advice);

}  // namespace loopglass::advice
