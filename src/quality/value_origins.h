#pragma once

#include <span>

#include "flow/inductions.h"
#include "quality/quality.h"

namespace loopglass::quality {

/// Follows the values of a path that repeats, and adds what it finds to `found`.
void add_dependences(flow::Route path, std::span<const flow::AccessMotion> motions,
                     const isa::Convention& convention, double weight, Dependences& found);

}  // namespace loopglass::quality
