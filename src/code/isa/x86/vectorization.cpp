// How an instruction counts in the vectorization figures: its candidacy, its width and its FLOP.
#include <algorithm>

#include "code/isa/semantics.h"
#include "code/isa/x86/decoded.h"

namespace loopglass::isa::x86 {
namespace {

bool is_general_candidate(const Decoded& decoded, Operation operation) {
  switch (operation) {
    case Operation::control:
    case Operation::address:
    case Operation::nop:
    case Operation::stack:
    case Operation::prefetch: return false;
    default: break;
  }
  // With no operand it is `cqto` or one of its kin.
  if (decoded.shown_count == 0 || decoded.traits->effect == Effect::exchange) return false;
  return std::ranges::none_of(
      decoded.visible(), [](const Operand* operand) { return is_register(*operand) && operand->size < 32; });
}

void describe_general(const Decoded& decoded, Instruction& instruction) {
  instruction.element_bits = decoded.raw.operand_width;
  instruction.width_bits = decoded.raw.operand_width;
  // A stored constant is as wide as it is written, as in MAQAO.
  if (decoded.traits->effect == Effect::copy && is_memory(decoded[0]) && is_immediate(decoded[1]))
    instruction.width_bits = decoded[1].size;
  if (is_general_candidate(decoded, instruction.operation))
    instruction.candidacy = Candidacy::unless_bookkeeping;
  // MAQAO counts `cltq` even where it makes an address.
  if (decoded.raw.mnemonic == ZYDIS_MNEMONIC_CDQE) instruction.candidacy = Candidacy::always;
}

void describe_x87(Instruction& instruction) {
  if (instruction.operation == Operation::nop) return;
  instruction.candidacy = Candidacy::always;
  instruction.element_bits = 80;
  instruction.width_bits = instruction.access ? std::min(instruction.access->size_bytes * 8, 80) : 80;
  instruction.flops = flops_per_lane(instruction.operation);
}

unsigned widest_register_bits(const Decoded& decoded) {
  unsigned widest = decoded.shown_count == 0 ? 256 : 0;  // vzeroupper names none.
  for (const Operand* operand : decoded.visible()) {
    const RegisterInfo reg = is_memory(*operand) ? register_table[operand->mem.index] : register_of(*operand);
    if (reg.is_simd) widest = std::max<unsigned>(widest, reg.bits);
  }
  return widest;
}

const Operand& last_source(const Decoded& decoded) {
  unsigned index = decoded.shown_count - 1;
  while (index > 0 && is_immediate(decoded[index])) --index;
  return decoded[index];
}

unsigned element_bits_of(const Decoded& decoded) {
  if (decoded.traits->element_bits != 0) return decoded.traits->element_bits;
  return std::clamp<unsigned>(last_source(decoded).element_size, 8, 64);
}

unsigned conversion_width_bits(const Decoded& decoded, unsigned widest) {
  const Operand& source = last_source(decoded);
  const bool widens = source.element_size < decoded[0].element_size;
  return widens ? decoded[0].element_count * source.element_size : widest;
}

void set_width(const Decoded& decoded, Instruction& instruction) {
  const unsigned widest = widest_register_bits(decoded);
  const auto set = [&](bool packed, unsigned bits) {
    instruction.packed = packed;
    instruction.width_bits = bits;
  };
  switch (decoded.traits->shape) {
    case Shape::packed: return set(true, widest);
    case Shape::scalar:
    case Shape::scalar_conversion: return set(false, instruction.element_bits);
    case Shape::scalar_if_128: return set(widest > 128, widest > 128 ? widest : instruction.element_bits);
    case Shape::half: return set(true, 64);
    case Shape::half_if_128: return set(true, widest > 128 ? widest : 64);
    case Shape::lane: return set(true, std::min(decoded[0].size, last_source(decoded).size));
    case Shape::conversion: return set(true, conversion_width_bits(decoded, widest));
  }
}

/// Zydis gives the size of one element.
void widen_indexed_access(const Decoded& decoded, Instruction& instruction) {
  const bool gathers = instruction.operation == Operation::gather;
  const Operand& memory = decoded[gathers ? 1 : 0];
  const unsigned data_lanes = register_of(decoded[gathers ? 0 : 1]).bits / memory.size;
  const unsigned index_lanes = register_table[memory.mem.index].bits / decoded.traits->index_bits;
  instruction.element_bits = memory.size;
  instruction.access->size_bytes *= std::min(data_lanes, index_lanes);
  instruction.width_bits = instruction.access->size_bytes * 8;
  instruction.access->index_bits = decoded.traits->index_bits;
  instruction.access->index_sign_extends = true;
  // They need a mask even when every lane is wanted.
  instruction.masked = false;
}

void describe_simd(const Decoded& decoded, Instruction& instruction) {
  if (instruction.operation == Operation::prefetch) return;
  instruction.candidacy = Candidacy::always;
  instruction.element_bits = element_bits_of(decoded);
  set_width(decoded, instruction);
  if (instruction.access && is_vector(instruction.access->index)) widen_indexed_access(decoded, instruction);
  if (instruction.domain == Domain::floating)
    instruction.flops =
        flops_per_lane(instruction.operation) * instruction.width_bits / instruction.element_bits;
}

}  // namespace

void describe_vectorization(const Decoded& decoded, Instruction& instruction) {
  switch (decoded.unit) {
    case Unit::general: return describe_general(decoded, instruction);
    case Unit::simd: return describe_simd(decoded, instruction);
    case Unit::x87: return describe_x87(instruction);
    case Unit::mask: return;
  }
}

}  // namespace loopglass::isa::x86
