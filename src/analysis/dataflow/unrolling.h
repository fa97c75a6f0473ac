#pragma once

#include <optional>

#include "analysis/dataflow/streams.h"

namespace loopglass::dataflow {

struct Unrolling {
  unsigned elements = 1;  // Iterations of the source loop in one of the machine loop.
  unsigned lanes = 1;
};

/// Finds how many times a path repeats the same work. Empty if no stream moves by a known step.
std::optional<Unrolling> find_unrolling(const PathStreams& streams);

}  // namespace loopglass::dataflow
