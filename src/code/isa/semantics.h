#pragma once

#include "code/isa/instruction.h"

// What the decoders of all architectures share.
namespace loopglass::isa {

/// Absent without a register.
constexpr Term term(Register reg, std::int64_t factor = 1) {
  return reg == no_register ? Term{} : Term{.factor = factor, .reg = reg};
}

/// FLOP for each lane of a floating-point instruction.
constexpr unsigned flops_per_lane(Operation operation) {
  switch (operation) {
    case Operation::fused_multiply_add: return 2;
    case Operation::add:
    case Operation::multiply:
    case Operation::divide:
    case Operation::square_root:
    case Operation::reciprocal: return 1;
    default: return 0;
  }
}

}  // namespace loopglass::isa
