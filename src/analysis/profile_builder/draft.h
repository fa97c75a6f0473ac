#pragma once

#include <span>
#include <vector>

#include "analysis/profile/profile.h"
#include "analysis/profile_builder/callees.h"
#include "analysis/profile_builder/options.h"

namespace loopglass::profile {

/// A function and all its loops, before it is known which are listed. Loop ids are still flow's.
struct Draft {
  Function function;
  const binary::Function* body = nullptr;  // Null for unknown code.
  std::vector<Loop> loops;
  std::vector<std::vector<FoundCallee>> callees;  // By loop, once they are assessed.
  std::vector<bool> listed;                       // By loop.
  bool function_is_listed = true;
};

/// Gives a decoded function its name and options, and its loops their nesting.
Draft draft_function(const std::shared_ptr<const FunctionCode>& code,
                     const binary::LibraryFolders& libraries);

/// Places the loops in the source, assesses them, groups their versions and finds their callees.
void assess_loops(Draft& draft, const observed::Evidence& evidence,
                  const std::map<LinkAddress, SeenCall>& calls, const binary::LibraryFolders& libraries);
void assess_function(Draft& draft, const observed::Evidence& evidence,
                     const binary::LibraryFolders& libraries);

/// The ids that the drafts' functions and loops got; empty for those not listed.
struct Numbering {
  std::vector<std::optional<FunctionId>> functions;
  std::vector<std::vector<std::optional<LoopId>>> loops;
};

/// Moves what is listed into the profile, hottest first, and otherwise in the order given.
Numbering list_drafts(std::span<Draft> drafts, Profile& profile);

}  // namespace loopglass::profile
