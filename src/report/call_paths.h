#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/profile/profile.h"

// What the exports of call paths share.
namespace loopglass::report {

/// The nodes from `leaf` up to its root.
std::vector<std::uint32_t> path_to_root(const std::vector<profile::CallNode>& calls, std::uint32_t leaf);

/// Throws Error if the profile is an analysis, which has no samples to export in `format`.
void require_run(const profile::Profile& profile, std::string_view format);

}  // namespace loopglass::report
