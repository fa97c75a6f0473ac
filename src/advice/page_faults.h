#pragma once

#include "advice/advice.h"

namespace loopglass::advice {

/// For a program that gives memory back to the kernel, and pays for every page when it takes it again.
std::optional<Action> keep_freed_memory(const profile::Profile& profile);

}  // namespace loopglass::advice
