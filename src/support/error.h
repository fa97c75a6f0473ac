#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace loopglass {

/// A failure that the user can act on. Its text gives the cause and the way out, in whole sentences.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Ends the message with the system's reason: "Cannot read x: Permission denied."
template <class... Args>
[[noreturn]] void fail_with_errno(fmt::format_string<Args...> format, Args&&... args) {
  const int cause = errno;
  fail("{}: {}.", fmt::format(format, std::forward<Args>(args)...), std::strerror(cause));
}

}  // namespace loopglass
