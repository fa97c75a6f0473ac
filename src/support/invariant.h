#pragma once

#include <optional>
#include <source_location>
#include <stdexcept>
#include <string_view>

// Assertions that stay on in a release: a wrong number is worse than none.
namespace loopglass {

/// A fault in loopglass itself, which no input should be able to cause. The user's own mistakes are `Error`s.
class InternalError : public std::logic_error {
 public:
  InternalError(std::string_view broken, std::source_location where);
};

/// `invariant` says what must hold: "every loop lies in a listed function".
inline void ensure(bool holds, std::string_view invariant,
                   std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    throw InternalError(invariant, where);
}

[[noreturn]] inline void unreachable(std::string_view invariant,
                                     std::source_location where = std::source_location::current()) {
  throw InternalError(invariant, where);
}

/// The value of an optional that cannot be empty here.
template <class T>
const T& present(const std::optional<T>& value,
                 std::source_location where = std::source_location::current()) {
  ensure(value.has_value(), "a value that is read is known", where);
  return *value;
}

}  // namespace loopglass
