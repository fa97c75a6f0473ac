#pragma once

#include <optional>

#include "analysis/dataflow/streams.h"

namespace loopglass::dataflow {

struct Unrolling {
  unsigned elements = 1;  // Iterations of the source loop in one of the machine loop.
  unsigned lanes = 1;
};

/// The one test of whether a path is vectorized: the width of its vectors if they do most of its arithmetic,
/// or in code that `computes` nothing move most of its data. Otherwise 0.
unsigned vector_bits_of(std::span<const isa::Instruction* const> path, bool computes,
                        const isa::Convention& convention);

/// Finds how many times a path repeats the same work. Empty if no stream moves by a known step.
std::optional<Unrolling> find_unrolling(const PathStreams& streams);

}  // namespace loopglass::dataflow
