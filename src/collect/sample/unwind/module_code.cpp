#include "collect/sample/unwind/module_code.h"

#include <algorithm>
#include <array>

namespace loopglass::sample {
namespace {

using std::uint32_t;
using std::uint8_t;

/// Whether the bytes are exactly one x86 `call` through a register or memory: ff /2.
bool is_x86_indirect_call(Bytes code) {
  if (code[0] != 0xff || (code[1] >> 3 & 7) != 2) return false;
  const unsigned mode = code[1] >> 6;
  if (mode == 3) return code.size() == 2;
  const bool has_index_byte = (code[1] & 7) == 4;
  if (has_index_byte && code.size() < 3) return false;
  const bool has_no_base = mode == 0 && (code[has_index_byte ? 2 : 1] & 7) == 5;
  const std::size_t displacement_bytes = mode == 2 || has_no_base ? 4 : mode;
  return code.size() == 2 + (has_index_byte ? 1 : 0) + displacement_bytes;
}

/// Every linker's PLT stub has `jmp *slot(%rip)` within its first few bytes.
bool is_x86_stub(Bytes code) {
  return !std::ranges::search(code, std::array<uint8_t, 2>{0xff, 0x25}).empty();
}

/// Those of AArch64 end in `br x17`.
bool is_aarch64_stub(Bytes code) {
  return !std::ranges::search(code, std::array<uint8_t, 4>{0x20, 0x02, 0x1f, 0xd6}).empty();
}

}  // namespace

ModuleCode::ModuleCode(ElfImage image, Architecture architecture)
    : image_(std::move(image)), table_(image_), architecture_(architecture) {}

const std::optional<FrameRule>& ModuleCode::rule_at(FileOffset offset) {
  const auto [entry, is_new] = rules_.try_emplace(offset);
  if (is_new) {
    if (const auto address = image_.address_of(offset)) entry->second = table_.rule_at(*address);
  }
  return entry->second;
}

const std::optional<Call>& ModuleCode::call_before(FileOffset return_address) {
  const auto [entry, is_new] = calls_.try_emplace(return_address);
  if (is_new) {
    entry->second = architecture_ == Architecture::x86_64 ? find_x86_call(return_address)
                                                          : find_aarch64_call(return_address);
  }
  return entry->second;
}

bool ModuleCode::may_reach(FileOffset entry, FileOffset instruction) const {
  const auto first = image_.address_of(entry);
  const auto last = image_.address_of(instruction);
  return first && last && *first <= *last && table_.no_function_between(*first, *last);
}

std::optional<Call> ModuleCode::find_x86_call(FileOffset return_address) const {
  constexpr std::size_t longest = 7;
  const std::vector<uint8_t> code = image_.read(return_address - longest, longest);
  const auto address = image_.address_of(return_address - 1);
  if (code.size() != longest || !address) return std::nullopt;
  if (ByteReader direct(Bytes(code).last(5), "a call"); direct.read<uint8_t>() == 0xe8) {
    if (const auto target = image_.offset_of(*address + 1 + direct.read<std::int32_t>())) {
      return is_x86_stub(image_.read(*target, 12)) ? Call{} : Call{target};
    }
  }
  for (std::size_t length = 2; length <= longest; ++length) {
    if (is_x86_indirect_call(Bytes(code).last(length))) return Call{};
  }
  return std::nullopt;
}

std::optional<Call> ModuleCode::find_aarch64_call(FileOffset return_address) const {
  const std::vector<uint8_t> code = image_.read(return_address - 4, 4);
  const auto address = image_.address_of(return_address - 4);
  if (code.size() != 4 || !address) return std::nullopt;
  const auto word = ByteReader(code, "a call").read<uint32_t>();
  if ((word & 0xfefff000) == 0xd63f0000) return Call{};  // blr, with or without authentication.
  if ((word & 0xfc000000) != 0x94000000) return std::nullopt;
  const std::int64_t distance = static_cast<std::int32_t>(word << 6) >> 4;  // bl counts words in 26 bits.
  const auto target = image_.offset_of(*address + distance);
  if (!target) return std::nullopt;
  return is_aarch64_stub(image_.read(*target, 24)) ? Call{} : Call{target};
}

}  // namespace loopglass::sample
