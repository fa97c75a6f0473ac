#pragma once

#include "analysis/compare/merger.h"

namespace loopglass::profile::compare {

/// A loop that an edit split, or fused from several, is paired with only one of its parts. This adds the
/// others to that one. Otherwise it would seem many times faster, or slower.
void merge_splits(Merger& merger, std::span<MatchSet> sets);

}  // namespace loopglass::profile::compare
