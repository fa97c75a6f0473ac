#pragma once

#include "advice/advice.h"
#include "advice/hot_code.h"

namespace loopglass::advice {

/// Applies every rule to one piece of code, and keeps what is worth doing, best first.
Findings examine(const HotCode& code);

}  // namespace loopglass::advice
