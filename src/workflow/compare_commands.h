#pragma once

#include "advice/tune/runner.h"
#include "workflow/compare.h"

namespace loopglass::workflow {

/// Runs the two shell commands that stand in `request.folders`, checks that their results are the same, times
/// them, and compares their loops. Returns false if the results differ or a limit is passed.
bool compare_commands(const CompareRequest& request, const tune::Checking& checking);

}  // namespace loopglass::workflow
