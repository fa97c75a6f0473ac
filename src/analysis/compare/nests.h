#pragma once

#include "analysis/compare/merger.h"

namespace loopglass::profile::compare {

/// Two loops of a nest are one piece in a build that unrolled the inner one completely, or gave both the same
/// lines. This makes them one in every run. Otherwise one would seem gone, and the other many times slower.
void merge_nests(Merger& merger, std::span<MatchSet> sets);

}  // namespace loopglass::profile::compare
