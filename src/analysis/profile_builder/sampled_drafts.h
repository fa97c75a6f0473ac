#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/profile_builder/callers.h"
#include "experiment/counts.h"

// The steps that take each sampled routine from its samples to its listed loops. Drafts are by routine.
namespace loopglass::profile {

/// Names each routine, and gives it and its loops their times and counts.
std::vector<Draft> draft_routines(const Survey& survey, const CodeMap& map, const TimeKeeper& keeper,
                                  const std::optional<experiment::Counts>& counts, const Options& options);

/// Chooses the loops that are listed, and assesses them by what ran.
void assess_drafts(std::span<Draft> drafts, const CodeMap& map, const Tally& tally,
                   std::span<const std::map<LinkAddress, SeenCall>> calls, const Options& options);

}  // namespace loopglass::profile
