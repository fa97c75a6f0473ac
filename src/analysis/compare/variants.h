#pragma once

#include "analysis/compare/comparison.h"

namespace loopglass::profile::compare {

/// A run repeats another if it has the same build and workers, and the same command or given name.
bool all_repeat_the_first(std::span<const Digest> runs);

/// Groups the repeated runs, and makes all names distinct. If every run repeats the first, each stays a
/// variant of its own: what differs may be an input file, which no recording shows.
std::vector<Variant> find_variants(std::vector<Digest>& runs);

/// The runs' own warnings, and what makes them unfit to be compared.
std::vector<std::string> warnings_of(std::span<const Digest> runs);

}  // namespace loopglass::profile::compare
