#pragma once

#include <optional>

#include "collect/sample/observation.h"
#include "collect/sample/unwind/frame_rule.h"
#include "support/byte_tables.h"

namespace loopglass::sample {

/// The part of a thread's stack that a sample copied.
struct StackCopy {
  std::uint64_t base = 0;
  Bytes bytes;

  std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    return value_at<std::uint64_t>(bytes, address - base);
  }
};

struct Frame {
  RuntimeAddress address;
  Registers registers{};
  std::uint64_t vector_granules = 0;  // SVE's vector length in units of 64 bits; 0 if unknown.
};

/// Applies a rule. Empty if the return address lies outside the copy, or the rule cannot be worked out.
/// The caller's address is 0 where the rule says that there is no caller.
std::optional<Frame> caller_of(const Frame& frame, const FrameRule& rule, const StackCopy& stack,
                               unsigned stack_register);

}  // namespace loopglass::sample
