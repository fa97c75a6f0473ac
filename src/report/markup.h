#pragma once

#include <string>
#include <string_view>

namespace loopglass::report {

/// Any bytes as valid UTF-8: what is not becomes U+FFFD.
std::string valid_utf8(std::string_view text);

/// Any bytes as the text of an HTML or XML element or attribute.
std::string escape_markup(std::string_view text);

}  // namespace loopglass::report
