#pragma once

#include "code/flow/function_flow.h"
#include "code/flow/sweep.h"

namespace loopglass::flow {

/// A compiler that sees a callee keeps counters and pointers in the scratch registers that it spares. This
/// gives each call in a loop, to a short function that calls no other, the registers that it really changes.
void narrow_leaf_calls(const Code& code, FunctionFlow& flow);

}  // namespace loopglass::flow
