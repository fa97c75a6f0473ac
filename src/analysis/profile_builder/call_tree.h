#pragma once

#include <vector>

#include "analysis/profile_builder/callers.h"

namespace loopglass::profile {

/// Merges the paths, with the loops and inlined calls that they pass through as frames of their own.
/// Without `whole_paths`, each sampled function is a root.
std::vector<CallNode> build_call_tree(const Profile& profile, const CallContext& context, bool whole_paths);

}  // namespace loopglass::profile
