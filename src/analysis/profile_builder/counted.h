#pragma once

#include "analysis/profile_builder/pending_function.h"
#include "experiment/counts.h"

// What the counting run and the event counters add to a function and its loops.
namespace loopglass::profile {

/// Sets the code's block counts, and Figures::counted; or else the reason for having none.
void add_counts(PendingFunction& pending, FunctionCode& code, const experiment::FunctionCounts& counts);

/// Sets the figures that need a time too: GFLOP/s, IPC, measured cycles, the data's level and the roofline.
/// Counts are of the whole run, so they give no rate unless the times are too.
void add_rates(Profile& profile, bool times_cover_whole_run);

}  // namespace loopglass::profile
