#pragma once

#include "record/request.h"

namespace loopglass::workflow {

using record::Recorded;
using record::RecordRequest;

/// Runs the program to its end, with warnings on standard error. Throws only before it has started.
Recorded record(const RecordRequest& request);

}  // namespace loopglass::workflow
