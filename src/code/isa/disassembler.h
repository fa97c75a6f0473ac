#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "code/isa/instruction.h"
#include "support/architecture.h"

// LLVM's disassemblers, behind plain values. Every function is safe to call from many threads.
namespace loopglass::isa {

/// An instruction as LLVM holds it. Each operand is a register's number or an immediate, still encoded.
struct RawInstruction {
  struct Operand {
    std::int64_t value = 0;
    bool is_register = false;
  };
  unsigned opcode = 0;
  std::uint8_t size_bytes = 0;
  std::uint8_t operand_count = 0;
  std::array<Operand, 8> operands;  // Those that it defines come first, and again later if it reads them.
};

/// What LLVM's tables say of an opcode.
struct OpcodeFacts {
  std::string_view name;
  unsigned defined_operands = 0;
  std::vector<unsigned> implicit_reads;
  std::vector<unsigned> implicit_writes;
};

/// Must come before any use of LLVM's registry of targets, which is not safe to fill from two threads.
void register_llvm_targets();

std::optional<RawInstruction> disassemble(Architecture architecture, Bytes bytes);

/// An instruction of Operation::unknown: only its length and its control flow are filled in.
std::optional<Instruction> decode_outline(Architecture architecture, Bytes bytes, LinkAddress address);

/// The instruction that is exactly `bytes`, in the syntax of objdump; empty if LLVM does not know it.
/// Without `aliases`, `cmp` is the `subs` that it stands for.
std::string assembly_text(Architecture architecture, Bytes bytes, LinkAddress address, bool aliases = true);

unsigned opcode_count(Architecture architecture);
OpcodeFacts opcode_facts(Architecture architecture, unsigned opcode);
/// LLVM's names, by its numbers. A tuple is named after its members: "Q0_Q1".
std::vector<std::string_view> raw_register_names(Architecture architecture);

}  // namespace loopglass::isa
