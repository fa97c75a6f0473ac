#pragma once

#include "profile/compare/match.h"

namespace loopglass::profile::compare {

/// Where one build unrolled an inner loop completely, its time is part of the outer loop's. This makes it so
/// in every run, and removes its track. Otherwise it would seem gone, and the outer loop many times slower.
void fold_unrolled_loops(std::span<Digest> runs, std::vector<Track>& tracks);

}  // namespace loopglass::profile::compare
