#pragma once

#include "code/binary/module.h"
#include "code/flow/graph.h"
#include "code/flow/loops.h"
#include "code/isa/decoder.h"

namespace loopglass::flow {

/// It points into the module's bytes, so the module must outlive it.
struct FunctionFlow {
  Graph graph;
  LoopForest forest;
};

/// Never throws on bad code: Graph::problem says what is missing. Safe to call from many threads.
FunctionFlow recover_flow(const binary::Module& module, const binary::Function& function,
                          const isa::Decoder& decoder);

}  // namespace loopglass::flow
