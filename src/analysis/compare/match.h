#pragma once

#include <span>
#include <vector>

#include "analysis/compare/digest.h"

namespace loopglass::profile::compare {

/// The same code in each run; null in a run that has no sample in it.
using MatchSet = std::vector<Piece*>;

/// Every piece of every run is in exactly one set. The sets point into the digests.
std::vector<MatchSet> match_pieces(std::span<Digest> runs);

}  // namespace loopglass::profile::compare
