#pragma once

#include <filesystem>

#include "analysis/profile/profile.h"
#include "analysis/profile_builder/options.h"
#include "experiment/experiment.h"

namespace loopglass::profile {

/// Merges an experiment's ranks, and joins their samples and counts to loops and functions.
Profile build_profile(const experiment::Experiment& experiment, const Options& options);

/// The loops of a binary, with no run.
Profile analyze_binary(const std::filesystem::path& file, const Options& options);

}  // namespace loopglass::profile
