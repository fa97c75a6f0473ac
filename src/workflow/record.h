#pragma once

#include "collect/sample/request.h"

namespace loopglass::workflow {

using sample::Recorded;
using sample::RecordRequest;

/// Runs the program to its end, with warnings on standard error. Throws only before it has started.
Recorded record(const RecordRequest& request);

}  // namespace loopglass::workflow
