#pragma once

#include <memory>
#include <optional>
#include <string>

#include "code/isa/instruction.h"
#include "support/architecture.h"

namespace loopglass::isa {

/// What the calling convention fixes.
struct Convention {
  Register stack_pointer = no_register;
  Register frame_pointer = no_register;
  RegisterSet clobbered_by_calls;
  RegisterSet results;  // Where a call leaves integers.
  unsigned instruction_alignment = 1;

  RegisterSet clobbered_by(const Instruction& call) const {
    RegisterSet changed = call.writes_include_callee ? call.writes : clobbered_by_calls;
    changed.erase(stack_pointer);
    return changed;
  }
};

/// Decodes one architecture. Safe to use from many threads.
class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual Architecture architecture() const = 0;
  virtual const Convention& convention() const = 0;
  /// The instruction at the start of `bytes`; empty if there is none.
  virtual std::optional<Instruction> decode(Bytes bytes, LinkAddress address) const = 0;
  /// In the syntax of objdump.
  virtual std::string text(const Instruction& instruction) const = 0;
  virtual std::string register_name(Register reg) const = 0;
};

/// `vector_bits` is the length of SVE's vectors.
std::unique_ptr<Decoder> make_decoder(Architecture architecture, unsigned vector_bits = 128);

}  // namespace loopglass::isa
