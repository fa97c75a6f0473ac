#pragma once

#include "maqao/oneview.h"

namespace loopglass::workflow {

/// Does what a ONE View command line asks for. Returns the program's exit status, or 0 if none was run.
/// Throws only if no program has started.
int oneview(maqao::OneviewJob request);

}  // namespace loopglass::workflow
