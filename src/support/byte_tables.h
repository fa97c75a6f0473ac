#pragma once

#include <optional>

#include "support/bytes.h"

// Reading at offsets that a file gives. Unlike ByteReader, these take what lies outside as absent.
namespace loopglass {

/// The whole entries of a table, which need not be aligned.
template <class Entry>
std::vector<Entry> entries_of(Bytes table) {
  std::vector<Entry> entries(table.size() / sizeof(Entry));
  if (!entries.empty()) std::memcpy(entries.data(), table.data(), entries.size() * sizeof(Entry));
  return entries;
}

/// The value at `offset`, if it lies inside.
template <class T>
std::optional<T> value_at(Bytes bytes, std::size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// The text from `offset` to the next zero byte; empty if that is outside the table.
inline std::string_view string_at(Bytes table, std::size_t offset) {
  if (offset >= table.size()) return {};
  const std::string_view rest = text_of(table.subspan(offset));
  return rest.substr(0, rest.find('\0'));
}

}  // namespace loopglass
