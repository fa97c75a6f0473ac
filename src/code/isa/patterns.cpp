#include "code/isa/patterns.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>

#include "support/text.h"

namespace loopglass::isa {

bool fits(std::string_view name, std::string_view patterns) {
  const std::string terminated(name);
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    return ::fnmatch(std::string(pattern).c_str(), terminated.c_str(), 0) == 0;
  });
}

}  // namespace loopglass::isa
