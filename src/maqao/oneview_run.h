#pragma once

#include <string>
#include <vector>

#include "maqao/oneview.h"
#include "maqao/oneview_settings.h"

namespace loopglass::maqao {

/// One run's commands, with ONE View's placeholders filled in. `program` is what came after "--", if
/// anything.
OneviewRun describe_run(const Settings& settings, const std::vector<std::string>& program,
                        std::vector<std::string>& warnings);

}  // namespace loopglass::maqao
