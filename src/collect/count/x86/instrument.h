#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "code/binary/module.h"
#include "collect/agent/counter/region.h"
#include "collect/count/load_layout.h"
#include "collect/count/plan.h"

namespace loopglass::count::x86 {

/// What the agent does to one module.
struct Instrumented {
  std::vector<std::uint8_t> image;
  std::vector<std::uint32_t> fixups;
  std::vector<agent::counter::Patch> patches;
  std::vector<AddressRange> code;  // What is copied or patched.
  AddressRange reach;              // Of the image's references, and of the patches.
};

/// Gives each of `functions` its refusal, or its arcs with counters numbered from `next` on. Throws Error if
/// none of the module can be counted.
Instrumented instrument_module(const binary::Module& module, const LoadLayout& layout,
                               std::span<FunctionPlan* const> functions, CounterId& next);

}  // namespace loopglass::count::x86
