#pragma once

#include "code/flow/loops.h"
#include "code/isa/decoder.h"

namespace loopglass::flow {

/// A loop may step by a register that was given a constant before it: gcc does so with SVE's vector length,
/// and AArch64 with any step too large for an immediate. This puts the constant into those assignments, and
/// into the addresses that it indexes.
void fold_constant_steps(Graph& graph, const LoopForest& forest, const isa::Convention& convention);

}  // namespace loopglass::flow
