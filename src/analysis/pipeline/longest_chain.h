#pragma once

#include <span>
#include <vector>

#include "analysis/dataflow/dependency_graph.h"

namespace loopglass::pipeline {

/// Dependencies that lead from a result to the same result of a later iteration.
struct Chain {
  double cycles = 0;                        // An iteration.
  std::vector<dataflow::Dependency> links;  // In the order that the value flows.
};

/// The chain with the most cycles an iteration. `latencies` has one for each dependency. If none takes more
/// than `at_least` cycles, the result has that many and no links.
Chain longest_chain(std::span<const dataflow::Dependency> dependencies, std::span<const double> latencies,
                    double at_least = 0);

}  // namespace loopglass::pipeline
