#include "support/failure.h"

#include <new>

#include "support/error.h"

namespace loopglass {

std::string describe_failure(const std::exception& failure) {
  if (dynamic_cast<const Error*>(&failure) != nullptr) return failure.what();
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) return "Out of memory.";
  const std::string_view cause = failure.what();
  return fmt::format("Internal error: {}{} This is a fault in loopglass itself; please report it.", cause,
                     cause.ends_with('.') ? "" : ".");
}

}  // namespace loopglass
