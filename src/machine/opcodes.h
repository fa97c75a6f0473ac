#pragma once

#include <string>
#include <string_view>

#include "machine/cost.h"
#include "support/architecture.h"

// What the cost model knows about LLVM's opcode names.
namespace loopglass::machine {

/// `pattern` is a shell pattern, with the extended forms such as ?(V) and @(ADD|SUB).
bool matches(const char* pattern, const char* name);

/// The kind of the operation, whether or not an operand is in memory. Plain loads and stores are `other`.
Kind kind_of_opcode(Architecture architecture, const char* opcode);

/// An opcode that stands for its whole class; empty if the architecture has none.
std::string_view typical_opcode(Architecture architecture, CostClass cost_class);

/// "VMAXPDZ256rr" for "VMAXPDZrr". For an opcode that is not of 512 bits, the result names none.
std::string opcode_at_256_bits(std::string opcode);

}  // namespace loopglass::machine
