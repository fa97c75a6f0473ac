#pragma once

#include <span>
#include <string>
#include <vector>

#include "code/binary/module.h"
#include "collect/count/flow_network.h"
#include "collect/count/instrumenter.h"
#include "collect/count/load_layout.h"

// What the rest of a module does to the functions that are to be counted. Decoding all of a large library
// would take longer than many programs run, so its bytes are searched, and only suspects are decoded.
namespace loopglass::count::x86 {

struct SideEntries {
  std::vector<EntryPoint> entry_points;  // Other than the entry.
  std::string hazard;                    // A sentence, if there may be more that cannot be found.
};

/// One for each of `functions`.
std::vector<SideEntries> find_side_entries(const binary::Module& module, const LoadLayout& layout,
                                           std::span<const binary::Function* const> functions);

/// Whether the module's code sets the base of %gs, or installs a seccomp filter.
Conflict find_conflict(const binary::Module& module, const LoadLayout& layout);

}  // namespace loopglass::count::x86
