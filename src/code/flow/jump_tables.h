#pragma once

#include "code/flow/blocks.h"
#include "code/flow/sweep.h"

namespace loopglass::flow {

struct JumpFindings {
  bool found_new_targets = false;
  std::vector<LinkAddress> tables;
};

/// Adds to `connections` the targets inside the function of its indirect jumps. New targets make new edges,
/// which may let more be found.
JumpFindings resolve_jumps(const Code& code, const binary::Function& function, const Graph& graph,
                           Connections& connections);

}  // namespace loopglass::flow
