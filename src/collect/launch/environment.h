#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace loopglass::launch {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();
/// From "NAME=value" entries that each end in a zero byte, as in /proc/PID/environ.
Environment parse_environment(std::string_view entries);

/// Empty if it is not set.
std::string_view value_in(const Environment& environment, std::string_view name);
/// The number at the start of a variable, if it fits an int.
std::optional<std::uint32_t> number_in(const Environment& environment, std::string_view name);

/// Adds to the end of a variable that is a list separated by colons.
void append_to_list(Environment& environment, const std::string& name, std::string_view item);

}  // namespace loopglass::launch
