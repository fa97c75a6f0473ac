#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/profile/profile.h"
#include "analysis/profile_builder/callees.h"
#include "analysis/profile_builder/options.h"

namespace loopglass::profile {

/// A loop before the profile's ids are given out. Its `id`, `function`, `parent`, `children`, `source_loop`
/// and `callees` are not set yet.
struct PendingLoop : Loop {
  std::optional<flow::LoopId> flow_parent;
  flow::LoopId main_version = 0;
  std::vector<FoundCallee> found_callees;
  bool is_listed = true;
};

/// A function and all its loops, before it is known which are listed.
struct PendingFunction {
  Function function;
  const binary::Function* body = nullptr;  // Null for unknown code.
  std::vector<PendingLoop> loops;          // By flow::LoopId.
  bool is_listed = true;
};

/// Gives a decoded function its name and options, and its loops their nesting.
PendingFunction begin_function(const std::shared_ptr<const FunctionCode>& code, Category category,
                               const binary::LibraryFolders& libraries);

/// Places the loops in the source, assesses them, groups their versions and finds their callees.
void assess_loops(PendingFunction& pending, const observed::Evidence& evidence,
                  const std::map<LinkAddress, SeenCall>& calls, const binary::LibraryFolders& libraries);
void assess_function(PendingFunction& pending, const observed::Evidence& evidence,
                     const binary::LibraryFolders& libraries);

}  // namespace loopglass::profile
