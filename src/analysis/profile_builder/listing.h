#pragma once

#include <optional>
#include <vector>

#include "analysis/profile_builder/draft.h"

namespace loopglass::profile {

/// The ids that functions and loops got, in the order that they came in; empty for those not listed.
struct Numbering {
  std::vector<std::optional<FunctionId>> functions;
  std::vector<std::vector<std::optional<LoopId>>> loops;  // Then by flow::LoopId.
};

struct Listing {
  std::vector<Function> functions;
  std::vector<Loop> loops;
  Numbering numbering;
};

/// Gives what is listed its ids and links: hottest first, and otherwise in the order given.
Listing list_functions(std::vector<Draft> drafts);

}  // namespace loopglass::profile
