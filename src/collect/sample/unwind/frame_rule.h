#pragma once

#include <cstdint>
#include <vector>

#include "support/eh_frame.h"

// DWARF call frame information (DWARF 5, section 6.4): how to find the caller's registers at one instruction.
namespace loopglass::sample {

/// How to work out one value. The CFA is the stack pointer as it was before the call.
struct ValueRule {
  enum class Kind : std::uint8_t {
    unchanged,
    undefined,
    saved_at_cfa,  // Plus the offset.
    cfa,           // Likewise.
    in_register,   // Likewise.
    saved_at_expression,
    expression,
  };

  Kind kind = Kind::unchanged;
  std::uint64_t source_register = 0;
  std::uint64_t offset = 0;  // Two's complement.
  std::vector<std::uint8_t> expression;
};

struct FrameRule {
  struct Saved {
    std::uint8_t number;
    ValueRule rule;
  };

  ValueRule cfa;
  std::vector<Saved> saved;  // The general registers that are not unchanged.
  std::uint8_t return_register = 0;
  bool is_signal_frame = false;  // Its "caller" was interrupted at any instruction, and made no call.
};

/// Runs the entries' instructions up to the address. Throws Error for one that is damaged or unknown.
FrameRule frame_rule_at(const eh_frame::CommonEntry& common, const eh_frame::FunctionEntry& function,
                        LinkAddress address);

}  // namespace loopglass::sample
