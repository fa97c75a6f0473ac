#pragma once

#include <set>
#include <vector>

#include "code/binary/module.h"
#include "code/isa/decoder.h"

namespace loopglass::flow {

/// The code of one module.
struct Code {
  const binary::Module& module;
  const isa::Decoder& decoder;
};

/// No compiler makes a larger function, and a damaged file must not be able to ask for all the memory.
inline constexpr std::size_t max_instructions = 500'000;

bool contains(const binary::Function& function, LinkAddress address);

/// Decodes the function's ranges from start to end, in address order, stepping over what is no instruction.
/// No instruction crosses an anchor, so decoding finds its step again there after data.
std::vector<isa::Instruction> sweep(const Code& code, const binary::Function& function,
                                    const std::set<LinkAddress>& anchors = {});

}  // namespace loopglass::flow
