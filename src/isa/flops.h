#pragma once

#include "isa/instruction.h"

namespace loopglass::isa {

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
