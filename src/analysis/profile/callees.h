#pragma once

#include <map>
#include <vector>

#include "analysis/profile/profile.h"

namespace loopglass::profile {

/// What the call paths show below one call instruction.
struct SeenCall {
  double coverage_pct = 0;
  std::string callee;  // The hottest function that it reached.
  Category category = Category::exe;
};

/// Empty where only a run can tell.
std::string_view symbol_called(const binary::Module& elf, const isa::Instruction& call);

/// The functions that a loop's own blocks call, most time first. `seen` is by the call's address.
std::vector<Callee> callees_of(const FunctionCode& code, const Loop& loop,
                               const std::map<LinkAddress, SeenCall>& seen);

}  // namespace loopglass::profile
