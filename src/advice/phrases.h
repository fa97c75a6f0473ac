#pragma once

#include <span>
#include <string>
#include <string_view>

namespace loopglass::advice {

inline constexpr std::string_view changes_rounding = " This changes rounding.";

/// "a", "a and b", "a, b and c".
std::string listed(std::span<const std::string> items);

/// "3", "1.5", "120": no more digits than advice needs.
std::string about(double figure);

/// "1 division", "2.5 divisions".
std::string about(double count, std::string_view noun);

/// "the L2 cache", "main memory".
std::string level_phrase(std::string_view level);

/// ", and build with `-O3`"; empty with no flags.
std::string and_build_with(std::string_view flags);

}  // namespace loopglass::advice
