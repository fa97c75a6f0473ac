#pragma once

#include <map>
#include <string>
#include <string_view>

namespace loopglass::launch {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();
/// From "NAME=value" entries that each end in a zero byte, as in /proc/PID/environ.
Environment parse_environment(std::string_view entries);

/// Adds to the end of a variable that is a list separated by colons.
void append_to_list(Environment& environment, const std::string& name, std::string_view item);

}  // namespace loopglass::launch
