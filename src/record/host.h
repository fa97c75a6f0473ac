#pragma once

#include <map>
#include <string>

#include "experiment/recording.h"
#include "record/environment.h"

namespace loopglass::record {

/// All but the CPU's name, which takes LLVM.
experiment::Host describe_host();

/// The variables that bear on performance and are known to hold no secret.
std::map<std::string, std::string> harmless_variables(const Environment& environment);

}  // namespace loopglass::record
