#include "support/invariant.h"

#include <fmt/core.h>

#include "support/text.h"

namespace loopglass {

InternalError::InternalError(std::string_view broken, std::source_location where)
    : std::logic_error(fmt::format("The check that {} failed, at {}:{}.", broken,
                                   file_name(where.file_name()), where.line())) {}

}  // namespace loopglass
