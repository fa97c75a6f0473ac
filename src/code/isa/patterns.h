#pragma once

#include <string_view>

namespace loopglass::isa {

/// Whether `name` fits one of the space-separated shell `patterns`.
bool fits(std::string_view name, std::string_view patterns);

template <class Value>
struct Row {
  std::string_view patterns;
  Value value;
};

/// The value of the first row that `name` fits.
template <class Value, std::size_t size>
Value look_up(const Row<Value> (&rows)[size], std::string_view name, Value otherwise) {
  for (const Row<Value>& row : rows)
    if (fits(name, row.patterns)) return row.value;
  return otherwise;
}

}  // namespace loopglass::isa
