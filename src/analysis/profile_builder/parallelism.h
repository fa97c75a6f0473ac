#pragma once

#include <optional>

#include "analysis/profile/profile.h"

namespace loopglass::profile {

/// All but the MPI calls. Empty unless several threads or ranks ran side by side.
std::optional<Parallelism> measure_parallelism(const Profile& profile);

}  // namespace loopglass::profile
