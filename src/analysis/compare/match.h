#pragma once

#include <span>
#include <vector>

#include "analysis/compare/digest.h"

namespace loopglass::profile::compare {

/// The same code in each run; null in a run that has no sample in it.
using Track = std::vector<const Piece*>;

/// Every piece of every run is in exactly one track. The tracks point into the digests.
std::vector<Track> match_pieces(std::span<const Digest> runs);

}  // namespace loopglass::profile::compare
