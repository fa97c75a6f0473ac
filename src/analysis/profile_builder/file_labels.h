#pragma once

#include "analysis/profile/profile.h"

namespace loopglass::profile {

/// Where two of the profile's source files have one name, sets how many of their folders are shown: just
/// enough to tell "ocean/util.c" from "ice/util.c".
void tell_files_apart(Profile& profile);

}  // namespace loopglass::profile
