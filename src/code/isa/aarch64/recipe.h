#pragma once

#include <vector>

#include "code/isa/aarch64/syntax.h"
#include "code/isa/disassembler.h"

// What the files of this folder share. All that follows from an opcode is worked out once, into a recipe.
// Decoding an instruction then only copies that, and fills in its registers and immediates.
namespace loopglass::isa::aarch64 {

inline constexpr Register frame_pointer = 29;
inline constexpr Register link_register = 30;
inline constexpr Register stack_pointer = 31;

/// One of LLVM's registers, which may be a tuple.
struct RegisterInfo {
  RegisterSet members;
  Register first = no_register;  // None for the zero register.
  std::uint8_t count = 0;
};

/// What a general-purpose instruction computes, or what its operands can turn a SIMD one into.
enum class Effect : std::uint8_t {
  none,
  add_immediate,
  add_shifted,
  add_extended,
  add_lanes,
  add_vectors,
  count_lanes,
  count_vectors,
  move_wide,
  move_inverted,
  or_immediate,
  or_shifted,
  and_immediate,
  and_shifted,
  unsigned_field,
  signed_field,
  multiply_add,
  signed_long_multiply_add,
  unsigned_long_multiply_add,
  address,
  page_address,
  compare_with_zero,
  compare_registers,
  hint,
  vector_immediate,
  vector_or,
  vector_exclusive_or,
};

enum class Addressing : std::uint8_t {
  none,
  literal,
  base,
  offset,
  pre_index,
  post_index,
  extended_index,  // Its operands say how the index is extended and scaled.
  fixed_index,     // Its opcode does.
};

struct Recipe {
  Instruction prototype;
  std::uint8_t defined_operands = 0;
  bool merges_result = false;  // It writes one lane, and keeps the others.
  std::int8_t key_operand = -1;
  std::int8_t condition_operand = -1;
  std::int8_t cost_operand = -1;  // The immediate that can change the cost, such as a shift.

  Effect effect = Effect::none;
  std::int32_t step = 1;  // What the addend is multiplied by: -1 to subtract, or the lanes of a vector.
  std::uint8_t register_bits = 64;

  Addressing addressing = Addressing::none;
  std::uint8_t base_operand = 0;
  std::int8_t data_operand = -1;  // The general register that is simply loaded or stored.
  std::uint8_t data_bits = 0;
  bool data_sign_extends = false;
  std::uint16_t offset_unit_bytes = 1;
};

/// An instruction's operands, in LLVM's order. One that is absent reads as no register, or as 0.
struct Operands {
  const RawInstruction& raw;
  const std::vector<RegisterInfo>& registers;

  unsigned count() const { return raw.operand_count; }
  bool is_register(unsigned index) const { return index < count() && raw.operands[index].is_register; }
  const RegisterInfo& info(unsigned index) const {
    return registers[is_register(index) ? raw.operands[index].value : 0];
  }
  Register reg(unsigned index) const { return info(index).first; }
  std::int64_t immediate(unsigned index) const {
    return index < count() && !is_register(index) ? raw.operands[index].value : 0;
  }
};

/// The first instruction that was met with an opcode. A recipe must use only what all of them share.
struct Sample {
  OpcodeFacts facts;
  Syntax syntax;
  Operands operands;
  unsigned vector_bits = 0;
};

void plan_general(const Sample& sample, Recipe& recipe);
void plan_vector(const Sample& sample, Recipe& recipe);
bool accesses_memory(const Sample& sample);
/// Follows one of the other two.
void plan_access(const Sample& sample, Recipe& recipe);

void apply_effect(const Recipe& recipe, const Operands& operands, Instruction& instruction);
void apply_access(const Recipe& recipe, const Operands& operands, Instruction& instruction);

}  // namespace loopglass::isa::aarch64
