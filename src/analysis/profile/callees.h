#pragma once

#include <string_view>

#include "code/binary/module.h"
#include "code/isa/instruction.h"

namespace loopglass::profile {

/// Empty where only a run can tell.
std::string_view symbol_called(const binary::Module& elf, const isa::Instruction& call);

}  // namespace loopglass::profile
