#include "isa/patterns.h"

#include <algorithm>

namespace loopglass::isa {
namespace {

bool fits_one(std::string_view name, std::string_view pattern) {
  for (; !pattern.empty(); pattern.remove_prefix(1), name.remove_prefix(1)) {
    if (pattern.front() == '*') {
      for (std::size_t skipped = 0; skipped <= name.size(); ++skipped)
        if (fits_one(name.substr(skipped), pattern.substr(1))) return true;
      return false;
    }
    if (name.empty() || (pattern.front() != '?' && pattern.front() != name.front())) return false;
  }
  return name.empty();
}

}  // namespace

bool fits(std::string_view name, std::string_view patterns) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    if (fits_one(name, pattern)) return true;
    patterns.remove_prefix(std::min(patterns.size(), pattern.size() + 1));
  }
  return false;
}

}  // namespace loopglass::isa
