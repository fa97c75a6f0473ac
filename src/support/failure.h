#pragma once

#include <exception>
#include <string>

namespace loopglass {

/// Whole sentences for the user. An Error speaks for itself; any other exception is named as a fault of ours.
std::string describe_failure(const std::exception& failure);

}  // namespace loopglass
