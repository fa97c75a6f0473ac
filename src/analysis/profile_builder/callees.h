#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/profile/profile.h"

namespace loopglass::profile {

/// What the call paths show below one call instruction.
struct SeenCall {
  double coverage_pct = 0;
  std::string name;  // Of the hottest function that it reached.
  Category category = Category::exe;
  const binary::Function* function = nullptr;  // Null for unknown code.
};

/// A callee before the functions have their ids.
struct FoundCallee {
  Callee callee;
  const binary::Function* body = nullptr;  // Null where neither the instruction nor a call path shows it.
};

/// The functions that a loop's own blocks call, most time first. `seen` is by the call's address.
std::vector<FoundCallee> callees_of(const FunctionCode& code, const Loop& loop,
                                    const std::map<LinkAddress, SeenCall>& seen);

}  // namespace loopglass::profile
