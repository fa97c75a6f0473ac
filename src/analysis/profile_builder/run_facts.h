#pragma once

#include <string>
#include <vector>

#include "analysis/profile_builder/time_keeper.h"

// What is known of the run as a whole, and what is missing from it.
namespace loopglass::profile {

/// Gives CPU time that the accounting shows and no sample does to Survey::unsampled_site, so that the shares
/// of the rest are not inflated.
void account_for_gap(Tally& tally, const Survey& survey, const CodeMap& map, const TimeWindows& windows);

Run describe_run(const Survey& survey, const Tally& tally, const TimeKeeper& keeper,
                 const TimeWindows& windows);

/// Of the recording, of its ranks and of its modules.
std::vector<std::string> warnings_of(const Profile& profile, const Survey& survey, const CodeMap& map,
                                     const Tally& tally);

}  // namespace loopglass::profile
