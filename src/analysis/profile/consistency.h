#pragma once

#include "analysis/profile/profile.h"

namespace loopglass::profile {

/// Throws InternalError unless the profile keeps what its readers rely on: ids that index their lists, nests
/// that are trees, times that add up, and optionals that are set together. Its cost is linear in the size.
void check_consistency(const Profile& profile);

}  // namespace loopglass::profile
