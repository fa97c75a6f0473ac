#pragma once

#include <cstddef>
#include <optional>

#include "analysis/profile_builder/stacks.h"

namespace loopglass::profile {

/// Where recursion takes varying turns, nearly every call of every sample is a new node of the call tree.
inline constexpr std::size_t most_calls_with_recursion = 100'000;

/// If a tree of these paths would have more calls than that, and some recur: the same paths, where a function
/// that recurs stands once, at its outermost place, and goes on as its innermost call did.
std::optional<Stacks> collapse_vast_recursion(const CodeMap& map, const Stacks& stacks);

}  // namespace loopglass::profile
