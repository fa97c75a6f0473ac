#pragma once

#include <string>
#include <vector>

#include "analysis/profile_builder/sampled_run.h"

// What is known of the run as a whole, and what is missing from it.
namespace loopglass::profile {

Run describe_run(const SampledRun& samples, std::string name, bool counted);

/// Of the recording, of its ranks and of its modules. The profile has its run and its modules.
std::vector<std::string> warnings_of(const Profile& profile, const SampledRun& samples);

}  // namespace loopglass::profile
