// The registers and the memory that an instruction reads and writes.
#include <algorithm>

#include "code/isa/x86/decoded.h"

namespace loopglass::isa::x86 {
namespace {

constexpr ZydisAccessedFlagsMask status_flags =
    ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF;

void insert_flags(RegisterSet& set, ZydisAccessedFlagsMask flags) {
  if ((flags & status_flags) != 0) set.insert(flags_register);
  if ((flags & ZYDIS_CPUFLAG_CF) != 0) set.insert(carry_register);
}

/// Whether a write leaves part of the old value, and so must wait for it.
bool merges(const Decoded& decoded, const Operand& operand, RegisterInfo reg) {
  if ((operand.actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0) return true;
  if (is_general(reg.whole)) return reg.bits < 32;
  if (!is_vector(reg.whole) || decoded.raw.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY) return false;
  const Traits& traits = *decoded.traits;
  if (traits.clears_rest_of_register) return traits.domain == Domain::floating && is_register(decoded[1]);
  return traits.shape == Shape::scalar || traits.shape == Shape::scalar_conversion ||
         traits.shape == Shape::half;
}

void add_register(const Decoded& decoded, const Operand& operand, Instruction& instruction) {
  if (operand.encoding == ZYDIS_OPERAND_ENCODING_MASK && operand.reg.value == ZYDIS_REGISTER_K0) return;
  const RegisterInfo reg = register_of(operand);
  const bool written = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  if (written) instruction.writes.insert(reg.whole);
  if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 || (written && merges(decoded, operand, reg)))
    instruction.reads.insert(reg.whole);
}

void add_memory(const Operand& operand, Instruction& instruction) {
  Access access = address_of(operand, instruction.end());
  instruction.reads.insert(access.base);
  instruction.reads.insert(access.index);
  if (operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN || instruction.operation == Operation::prefetch)
    return;
  access.size_bytes = operand.size / 8;
  access.loads = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
  access.stores = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  if (access.loads || access.stores) instruction.access = access;
}

bool has_equal_sources(const Decoded& decoded) {
  if (decoded.shown_count < 2) return false;
  const Operand& left = decoded[decoded.shown_count - 2];
  const Operand& right = decoded[decoded.shown_count - 1];
  return is_register(left) && is_register(right) && left.reg.value == right.reg.value && left.size >= 32;
}

bool sets_all_ones(const Decoded& decoded) {
  const ZydisMnemonic mnemonic = decoded.raw.mnemonic;
  return (mnemonic == ZYDIS_MNEMONIC_VPTERNLOGD || mnemonic == ZYDIS_MNEMONIC_VPTERNLOGQ) &&
         is_register(decoded[2]) && (decoded[3].imm.value.u & 0xff) == 0xff;
}

Register key_source_of(const Decoded& decoded) {
  switch (decoded.traits->key_source) {
    case KeySource::first: return register_of(decoded[0]).whole;
    case KeySource::second: return register_of(decoded[1]).whole;
    case KeySource::last: return register_of(*decoded.visible().back()).whole;
    case KeySource::none: break;
  }
  return no_register;
}

}  // namespace

Access address_of(const Operand& memory, LinkAddress next_instruction) {
  Access access{.displacement = memory.mem.disp.value,
                .base = register_table[memory.mem.base].whole,
                .index = register_table[memory.mem.index].whole,
                .scale = std::max<std::uint8_t>(memory.mem.scale, 1),
                .thread_local_segment =
                    memory.mem.segment == ZYDIS_REGISTER_FS || memory.mem.segment == ZYDIS_REGISTER_GS};
  if (memory.mem.base == ZYDIS_REGISTER_RIP)
    access.displacement = static_cast<std::int64_t>((next_instruction + access.displacement).value);
  return access;
}

void describe_operands(const Decoded& decoded, Instruction& instruction) {
  if (instruction.operation == Operation::nop) return;
  for (const Operand& operand : decoded.all()) {
    if (is_register(operand)) add_register(decoded, operand, instruction);
    if (is_memory(operand)) add_memory(operand, instruction);
  }
  if (const ZydisAccessedFlags* flags = decoded.raw.cpu_flags) {
    insert_flags(instruction.reads, flags->tested);
    insert_flags(instruction.writes, flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
  }
  // A call that returns leaves the stack pointer as it was.
  if (instruction.is_call()) instruction.writes.erase(rsp);
  if (decoded.raw.mnemonic == ZYDIS_MNEMONIC_SYSCALL) instruction.writes.insert(rax);
  if (decoded.shown_count > 0) instruction.key_source = key_source_of(decoded);

  if (sets_all_ones(decoded) && !instruction.masked) instruction.reads = {};
  const Traits& traits = *decoded.traits;
  if ((traits.zeroes_with_equal_sources || traits.ignores_equal_sources) && !instruction.masked &&
      has_equal_sources(decoded)) {
    instruction.reads = {};
    if (traits.zeroes_with_equal_sources) instruction.operation = Operation::zeroing;
  }
}

}  // namespace loopglass::isa::x86
