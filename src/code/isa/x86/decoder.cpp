#include "code/isa/x86/decoder.h"

#include <Zydis/Decoder.h>
#include <Zydis/Mnemonic.h>
#include <fmt/core.h>

#include "code/isa/disassembler.h"
#include "code/isa/lazy_table.h"
#include "code/isa/x86/decoded.h"

namespace loopglass::isa::x86 {
namespace {

constexpr unsigned unit_count = 4;

/// Lists the visible operands, and finds the unit and the traits.
void classify(Decoded& decoded) {
  bool has_simd_register = false;
  for (const Operand& operand : decoded.all().first(decoded.raw.operand_count_visible)) {
    if (operand.encoding == ZYDIS_OPERAND_ENCODING_MASK) continue;
    decoded.shown[decoded.shown_count++] = &operand;
    has_simd_register |= register_of(operand).is_simd;
  }
  const ZydisDecodedInstructionMeta& meta = decoded.raw.meta;
  // A conversion from memory to a general register, or a test of memory into a mask, names no SIMD register.
  const bool clears_vectors =
      decoded.raw.mnemonic == ZYDIS_MNEMONIC_VZEROUPPER || decoded.raw.mnemonic == ZYDIS_MNEMONIC_VZEROALL;
  if (has_simd_register || clears_vectors || decoded.raw.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
      (meta.category == ZYDIS_CATEGORY_CONVERT && decoded.shown_count > 0))
    decoded.unit = Unit::simd;
  else if (meta.category == ZYDIS_CATEGORY_X87_ALU || meta.category == ZYDIS_CATEGORY_FCMOV)
    decoded.unit = Unit::x87;
  else if (meta.category == ZYDIS_CATEGORY_KMASK)
    decoded.unit = Unit::mask;

  static LazyTable<Traits> traits((ZYDIS_MNEMONIC_MAX_VALUE + 1) * unit_count);
  decoded.traits = &traits.get(decoded.raw.mnemonic * unit_count + static_cast<unsigned>(decoded.unit), [&] {
    return traits_of(ZydisMnemonicGetString(decoded.raw.mnemonic), decoded.unit);
  });
}

Extension extension_of(const Decoded& decoded) {
  if (decoded.unit == Unit::x87) return Extension::x87;
  switch (decoded.raw.meta.isa_ext) {
    case ZYDIS_ISA_EXT_SSE4: return decoded.unit == Unit::simd ? Extension::sse4 : Extension::base;
    case ZYDIS_ISA_EXT_FMA: return Extension::fma;
    case ZYDIS_ISA_EXT_AVX2:
    case ZYDIS_ISA_EXT_AVX2GATHER:
    case ZYDIS_ISA_EXT_AVX_VNNI:
    case ZYDIS_ISA_EXT_BMI2: return Extension::avx2;
    case ZYDIS_ISA_EXT_AVX512VEX: return Extension::avx512;
    case ZYDIS_ISA_EXT_AMX_BF16:
    case ZYDIS_ISA_EXT_AMX_INT8:
    case ZYDIS_ISA_EXT_AMX_TILE: return Extension::amx;
    default: break;
  }
  switch (decoded.raw.encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_EVEX: return Extension::avx512;
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
    case ZYDIS_INSTRUCTION_ENCODING_XOP: return Extension::avx;
    default: return Extension::base;
  }
}

void describe_control(const Decoded& decoded, Instruction& instruction) {
  const Control control = decoded.traits->control;
  instruction.control = control;
  if (control != Control::jump && control != Control::branch && control != Control::call) return;
  if (is_immediate(decoded[0])) {
    instruction.target = instruction.end() + decoded[0].imm.value.u;
    return;
  }
  instruction.control = control == Control::call ? Control::indirect_call : Control::indirect_jump;
  instruction.target_register = register_of(decoded[0]).whole;
}

bool is_atomic(const Decoded& decoded) {
  return (decoded.raw.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
         (decoded.traits->effect == Effect::exchange && (is_memory(decoded[0]) || is_memory(decoded[1])));
}

/// The mnemonic, under a hash of all else that can change the cost. Mnemonic 0 is left to unknown
/// instructions.
std::uint32_t form_of(const Decoded& decoded, const Instruction& instruction) {
  constexpr unsigned hash_bits = 32 - ZYDIS_MNEMONIC_REQUIRED_BITS;
  const ZydisDecodedInstruction& raw = decoded.raw;
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint64_t value) { hash = (hash ^ (hash >> 29) ^ value) * 0x9e3779b97f4a7c15; };
  mix(raw.opcode | raw.encoding << 8 | raw.avx.mask.mode << 12 | raw.avx.broadcast.mode << 16 |
      static_cast<unsigned>(instruction.operation) << 24 | unsigned{instruction.reads.empty()} << 31);
  mix(raw.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE));
  mix(raw.operand_width);
  for (const Operand* operand : decoded.visible()) {
    mix(operand->type | operand->size << 4 | std::uint64_t{register_of(*operand).bits} << 20);
    if (!is_memory(*operand)) continue;
    mix(register_table[operand->mem.index].bits);
    if (instruction.operation == Operation::address)
      mix(register_table[operand->mem.base].bits | (operand->mem.scale > 1) << 8 |
          (operand->mem.disp.value != 0) << 9);
  }
  return static_cast<std::uint32_t>(raw.mnemonic) << hash_bits | hash >> (64 - hash_bits);
}

void describe(const Decoded& decoded, Instruction& instruction) {
  const Traits& traits = *decoded.traits;
  instruction.operation = is_atomic(decoded) ? Operation::atomic : traits.operation;
  instruction.domain = traits.domain;
  instruction.condition = traits.condition;
  instruction.x87_push = traits.x87_push;
  instruction.extension = extension_of(decoded);
  instruction.masked = traits.masks_by_vector || decoded.raw.avx.mask.reg > ZYDIS_REGISTER_K0;
  describe_control(decoded, instruction);
  describe_operands(decoded, instruction);
  describe_vectorization(decoded, instruction);
  describe_effect(decoded, instruction);
  instruction.form = form_of(decoded, instruction);
  // Tiles are matrices, which none of the figures describes.
  if (instruction.extension == Extension::amx) instruction.operation = Operation::unknown;
}

/// For the extensions that are newer than Zydis.
std::optional<Instruction> decode_newer(Bytes bytes, LinkAddress address) {
  std::optional<Instruction> instruction = decode_outline(Architecture::x86_64, bytes, address);
  if (!instruction) return std::nullopt;
  constexpr std::uint8_t rex2 = 0xd5;
  constexpr std::uint8_t evex = 0x62;
  constexpr std::uint8_t promoted_map = 4;
  if (bytes[0] == rex2 || (bytes[0] == evex && (bytes[1] & 7) == promoted_map))
    instruction->extension = Extension::apx;
  return instruction;
}

class X86Decoder final : public Decoder {
 public:
  X86Decoder() {
    ZydisDecoderInit(&zydis_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    constexpr Register rdx = 1;
    constexpr Register rbx = 3;
    convention_.results.insert(rax);
    convention_.results.insert(rdx);
    for (Register reg = 0; reg < register_count; ++reg) {
      const bool preserved = reg == rbx || reg == rbp || reg == rsp || (reg >= 12 && reg < 16);
      if (!preserved) convention_.clobbered_by_calls.insert(reg);
    }
  }

  Architecture architecture() const override { return Architecture::x86_64; }
  const Convention& convention() const override { return convention_; }

  std::optional<Instruction> decode(Bytes bytes, LinkAddress address) const override {
    Decoded decoded;
    const bool is_known = read(bytes, decoded);
    // One variable is returned on every path, so that this large value is built in place.
    std::optional<Instruction> instruction =
        is_known ? std::optional<Instruction>(std::in_place) : decode_newer(bytes, address);
    if (is_known) {
      instruction->address = address;
      instruction->bytes = bytes.first(decoded.raw.length);
      classify(decoded);
      describe(decoded, *instruction);
    }
    return instruction;
  }

  std::string text(const Instruction& instruction) const override {
    const std::string text = assembly_text(Architecture::x86_64, instruction.bytes, instruction.address);
    return text.empty() ? "(unknown)" : text;
  }

  std::string register_name(Register reg) const override {
    constexpr const char* general_names[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"};
    if (reg < std::size(general_names)) return fmt::format("%{}", general_names[reg]);
    if (is_general(reg)) return fmt::format("%r{}", reg);
    if (is_vector(reg)) return fmt::format("%xmm{}", reg - first_vector_register);
    if (reg < first_x87_register) return fmt::format("%k{}", reg - first_mask_register);
    if (reg < flags_register) return fmt::format("%st({})", reg - first_x87_register);
    return reg < register_count ? "%rflags" : "";
  }

 private:
  bool read(Bytes bytes, Decoded& decoded) const {
    ZydisDecoderContext context;
    return ZYAN_SUCCESS(
               ZydisDecoderDecodeInstruction(&zydis_, &context, bytes.data(), bytes.size(), &decoded.raw)) &&
           ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&zydis_, &context, &decoded.raw, decoded.operands.data(),
                                                   decoded.raw.operand_count));
  }

  ZydisDecoder zydis_{};
  Convention convention_{.stack_pointer = rsp, .frame_pointer = rbp};
};

}  // namespace

std::unique_ptr<Decoder> make_decoder() { return std::make_unique<X86Decoder>(); }

}  // namespace loopglass::isa::x86
