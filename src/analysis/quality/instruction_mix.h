#pragma once

#include "analysis/quality/quality.h"
#include "code/flow/paths.h"

namespace loopglass::quality {

/// Fills in the figures that add up over instructions, and the notes. Each block counts as often as it runs,
/// so they are exact however many paths there are.
void add_instruction_mix(const flow::Graph& graph, const flow::Region& region, const machine::Cpu& cpu,
                         const isa::Convention& convention, Quality& quality);

}  // namespace loopglass::quality
