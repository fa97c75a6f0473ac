#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The little parsing that environment variables and the files of /proc need.
namespace loopglass::record {

/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The digits at the start of the text, after any blanks.
std::optional<std::uint64_t> leading_number(std::string_view text, int base = 10);

}  // namespace loopglass::record
