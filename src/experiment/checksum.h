#pragma once

#include <cstdint>

#include "support/bytes.h"

namespace loopglass::experiment {

/// XXH3, 64 bits. Passing one result as the next seed sums a sequence of blocks.
std::uint64_t checksum(Bytes bytes, std::uint64_t seed = 0);

}  // namespace loopglass::experiment
