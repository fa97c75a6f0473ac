#pragma once

#include <algorithm>
#include <string_view>

namespace loopglass::isa {

/// Whether `name` fits one of the space-separated `patterns`, in which ? is any character and * any text.
bool fits(std::string_view name, std::string_view patterns);

/// The first row whose `patterns` fit `name`; null if none does.
template <class Rows>
const auto* find_row(const Rows& rows, std::string_view name) {
  const auto found = std::ranges::find_if(rows, [&](const auto& row) { return fits(name, row.patterns); });
  return found == std::end(rows) ? nullptr : &*found;
}

}  // namespace loopglass::isa
