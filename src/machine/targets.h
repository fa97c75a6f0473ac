#pragma once

#include <optional>
#include <string_view>

#include "code/isa/instruction.h"
#include "support/architecture.h"

namespace loopglass::machine {

/// The newest of AVX, AVX2, AVX-512 and SVE that a compiler may use for a value of -march or -mcpu, such as
/// "nehalem" or "armv8.2-a+sve"; `base` if none. Empty if LLVM does not know the name.
std::optional<isa::Extension> vector_extension_of_target(Architecture architecture, std::string_view target);

}  // namespace loopglass::machine
