#pragma once

#include <vector>

#include "experiment/recording.h"

namespace loopglass::count {

/// The functions of one module that are to be counted.
struct Target {
  experiment::Module module;
  std::vector<LinkAddress> entries;
};

}  // namespace loopglass::count
