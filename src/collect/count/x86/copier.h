#pragma once

#include <map>
#include <vector>

#include "collect/agent/counter/region.h"
#include "collect/count/x86/assembler.h"
#include "collect/count/x86/patch_sites.h"
#include "collect/count/x86/survey.h"

namespace loopglass::count::x86 {

/// A counted function, as other counted functions may call it.
struct Callee {
  Label door{};
  bool returns_with_own_slab = false;  // It has no way out but its own returns.
};

using Callees = std::map<LinkAddress, Callee>;

Callee declare_callee(Assembler& code, const Survey& survey);

/// Emits the copy of a function whose arcs have their counters. `strays` counts the arrivals at tripwires.
/// Returns the patches that lead to the copy.
std::vector<agent::counter::Patch> copy_function(Assembler& code, const Survey& survey,
                                                 const PatchSites& sites, CounterId strays,
                                                 const Callees& callees);

}  // namespace loopglass::count::x86
