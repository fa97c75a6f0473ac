#pragma once

#include <map>
#include <string>

#include "collect/launch/environment.h"
#include "experiment/recording.h"

namespace loopglass::sample {

/// All but the CPU's name, which takes LLVM.
experiment::Host describe_host();

/// The variables that bear on performance and are known to hold no secret.
std::map<std::string, std::string> harmless_variables(const launch::Environment& environment);

}  // namespace loopglass::sample
