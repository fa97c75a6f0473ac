#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace loopglass {

/// A thread's general registers at one instruction, and the top of its stack.
struct RegisterState {
  std::array<std::uint64_t, 32> registers{};  // Indexed by DWARF register number.
  std::vector<std::uint8_t> stack;            // The bytes from the stack pointer upwards; may be empty.
};

}  // namespace loopglass
