#pragma once

#include <Zydis/DecoderTypes.h>

#include <array>
#include <span>

#include "code/isa/instruction.h"
#include "code/isa/x86/mnemonics.h"

// What the files of this folder share. Nothing outside it may include this.
namespace loopglass::isa::x86 {

using Operand = ZydisDecodedOperand;

inline constexpr Register rax = 0;
inline constexpr Register rbp = 6;
inline constexpr Register rsp = 7;

struct RegisterInfo {
  Register whole = no_register;
  std::uint16_t bits = 0;
  bool is_simd = false;
};

constexpr std::array<RegisterInfo, ZYDIS_REGISTER_MAX_VALUE + 1> make_register_table() {
  std::array<RegisterInfo, ZYDIS_REGISTER_MAX_VALUE + 1> table;
  constexpr Register dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
  for (unsigned i = 0; i < 16; ++i) {
    // The four high bytes come between BL and SPL.
    table[ZYDIS_REGISTER_AL + (i < 4 ? i : i + 4)] = {dwarf_numbers[i], 8};
    if (i < 4) table[ZYDIS_REGISTER_AH + i] = {dwarf_numbers[i], 8};
    table[ZYDIS_REGISTER_AX + i] = {dwarf_numbers[i], 16};
    table[ZYDIS_REGISTER_EAX + i] = {dwarf_numbers[i], 32};
    table[ZYDIS_REGISTER_RAX + i] = {dwarf_numbers[i], 64};
  }
  for (unsigned i = 0; i < 32; ++i) {
    const Register vector = first_vector_register + i;
    table[ZYDIS_REGISTER_XMM0 + i] = {vector, 128, true};
    table[ZYDIS_REGISTER_YMM0 + i] = {vector, 256, true};
    table[ZYDIS_REGISTER_ZMM0 + i] = {vector, 512, true};
  }
  for (unsigned i = 0; i < 8; ++i) {
    table[ZYDIS_REGISTER_K0 + i] = {static_cast<Register>(first_mask_register + i), 64};
    table[ZYDIS_REGISTER_ST0 + i] = {static_cast<Register>(first_x87_register + i), 80};
    table[ZYDIS_REGISTER_MM0 + i] = {static_cast<Register>(first_x87_register + i), 64, true};
  }
  return table;
}

inline constexpr auto register_table = make_register_table();

inline bool is_register(const Operand& operand) { return operand.type == ZYDIS_OPERAND_TYPE_REGISTER; }
inline bool is_memory(const Operand& operand) { return operand.type == ZYDIS_OPERAND_TYPE_MEMORY; }
inline bool is_immediate(const Operand& operand) { return operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE; }

inline RegisterInfo register_of(const Operand& operand) {
  return is_register(operand) ? register_table[operand.reg.value] : RegisterInfo{};
}

/// Zydis's view of one instruction.
struct Decoded {
  ZydisDecodedInstruction raw;
  std::array<Operand, ZYDIS_MAX_OPERAND_COUNT> operands;  // With the hidden ones.
  std::array<const Operand*, ZYDIS_MAX_OPERAND_COUNT_VISIBLE>
      shown;  // As in Intel's syntax, without the mask.
  unsigned shown_count = 0;
  Unit unit = Unit::general;
  const Traits* traits = nullptr;

  std::span<const Operand> all() const { return {operands.data(), raw.operand_count}; }
  std::span<const Operand* const> visible() const { return {shown.data(), shown_count}; }
  const Operand& operator[](unsigned index) const { return *shown[index]; }
};

/// The address that a memory operand names, with no size or direction.
Access address_of(const Operand& memory, LinkAddress next_instruction);

// Each of these fills in its part of the instruction, in this order.
void describe_operands(const Decoded& decoded, Instruction& instruction);
void describe_vectorization(const Decoded& decoded, Instruction& instruction);
void describe_effect(const Decoded& decoded, Instruction& instruction);

}  // namespace loopglass::isa::x86
