#pragma once

#include <optional>
#include <vector>

#include "analysis/profile_builder/sample_sums.h"

namespace loopglass::profile {

struct WeightedStack {
  std::vector<SiteId> sites;  // Innermost first.
  double time_s = 0;
  double samples = 0;
  std::optional<std::uint32_t> rank;  // As Stack::rank.
};

/// Call paths that together stand for all the time of the run.
struct Stacks {
  std::vector<WeightedStack> all;
  bool any_recorded = false;
  std::optional<double> cut_off_pct;  // Of the recorded paths.
};

/// Only a share of the samples may have a path, so each part's paths are scaled to that part's time. A part
/// with none gets a stack of one site. An OpenMP worker's path continues in the code that opened its region.
Stacks weigh_stacks(const CodeMap& map, const SampleSums& sums);

}  // namespace loopglass::profile
