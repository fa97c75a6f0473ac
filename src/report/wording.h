#pragma once

#include <string>
#include <string_view>

#include "analysis/profile/profile.h"

// The words that every format prints the same way.
namespace loopglass::report {

std::string_view name_of(profile::Level level);
std::string_view name_of(quality::Version version);
std::string_view name_of(pipeline::Bottleneck bottleneck);
std::string_view name_of(dataflow::Stride stride);
std::string_view name_of(quality::Weighting weighting);
std::string_view name_of(experiment::Sampler sampler);

/// Empty if no loop was left out.
std::string discarded_notice(const profile::DiscardedLoops& discarded);

}  // namespace loopglass::report
