#include "code/binary/code_patterns.h"

#include <algorithm>
#include <array>

namespace loopglass::binary {
namespace {

using namespace std::string_view_literals;

namespace x86 {

constexpr std::string_view end_branch = "\xf3\x0f\x1e\xfa";
constexpr std::uint8_t call = 0xe8, jump = 0xe9, short_jump = 0xeb, ret = 0xc3;

/// The target of the 32-bit offset at `offset`, which ends its instruction.
LinkAddress relative(PlacedBytes code, std::size_t offset) {
  return code.address + offset + 4 + value_at<std::int32_t>(code.bytes, offset).value_or(0);
}

/// Linkers put these before a stub's jump, in this order: endbr64, mold's `mov $index, %r11d`, bnd.
std::size_t stub_start(std::string_view before) {
  if (before.ends_with('\xf2')) before.remove_suffix(1);
  if (before.size() >= 6 && before.substr(before.size() - 6).starts_with("\x41\xbb")) before.remove_suffix(6);
  if (before.ends_with(end_branch)) before.remove_suffix(end_branch.size());
  return before.size();
}

/// The length of the padding instruction at the start, or 0.
std::size_t padding_length(std::string_view code) {
  constexpr std::array forms = {"\x90"sv,
                                "\xcc"sv,
                                "\0"sv,
                                "\x0f\x1f\0"sv,
                                "\x0f\x1f\x40\0"sv,
                                "\x0f\x1f\x44\0\0"sv,
                                "\x0f\x1f\x80\0\0\0\0"sv,
                                "\x0f\x1f\x84\0\0\0\0\0"sv};
  const std::size_t prefixes = std::min(code.substr(0, 15).find_first_not_of("\x66\x2e"), code.size());
  for (const std::string_view form : forms)
    if (code.substr(prefixes).starts_with(form)) return prefixes + form.size();
  return 0;
}

}  // namespace x86

namespace arm {

constexpr std::uint32_t nop = 0xd503201f, branch_target = 0xd503245f, ret = 0xd65f03c0;

std::uint32_t word(Bytes code, std::size_t offset) {
  return value_at<std::uint32_t>(code, offset).value_or(0);
}
std::uint32_t field(std::uint32_t word, int position, int bits) {
  return word >> position & ((1U << bits) - 1);
}
std::int64_t signed_field(std::uint32_t word, int position, int bits) {
  return static_cast<std::int32_t>(word << (32 - position - bits)) >> (32 - bits);
}

bool is_adrp(std::uint32_t word) { return (word & 0x9f000000) == 0x90000000; }
bool is_add(std::uint32_t word) { return (word & 0xffc00000) == 0x91000000; }
bool is_load(std::uint32_t word) { return (word & 0xffc00000) == 0xf9400000; }
bool is_call(std::uint32_t word) { return word >> 26 == 0b100101; }
bool is_jump(std::uint32_t word) { return word >> 26 == 0b000101; }

LinkAddress page_of(std::uint32_t adrp, LinkAddress place) {
  return LinkAddress{place.value & ~std::uint64_t{0xfff}} +
         (signed_field(adrp, 5, 19) * 4 + field(adrp, 29, 2)) * 4096;
}

}  // namespace arm

}  // namespace

std::vector<SlotJump> find_slot_jumps(Architecture architecture, PlacedBytes code) {
  std::vector<SlotJump> jumps;
  if (architecture == Architecture::x86_64) {
    const std::string_view text = text_of(code.bytes);
    for (std::size_t at = 0; (at = text.find("\xff\x25", at)) != std::string_view::npos; at += 2)
      jumps.push_back({code.address + x86::stub_start(text.substr(0, at)), x86::relative(code, at + 2)});
    return jumps;
  }
  for (std::size_t at = 0; at < code.bytes.size(); at += 4) {
    const std::uint32_t first = arm::word(code.bytes, at);
    const std::uint32_t second = arm::word(code.bytes, at + 4);
    if (!arm::is_adrp(first) || !arm::is_load(second)) continue;
    const std::size_t start = arm::word(code.bytes, at - 4) == arm::branch_target ? at - 4 : at;
    jumps.push_back(
        {code.address + start, arm::page_of(first, code.address + at) + 8 * arm::field(second, 10, 12)});
  }
  return jumps;
}

std::vector<LinkAddress> find_taken_addresses(Architecture architecture, PlacedBytes code) {
  std::vector<LinkAddress> addresses;
  const Bytes bytes = code.bytes;
  if (architecture == Architecture::x86_64) {
    for (std::size_t at = 0; at + 7 <= bytes.size(); ++at)  // lea offset(%rip), %r64
      if ((bytes[at] & 0xfb) == 0x48 && bytes[at + 1] == 0x8d && (bytes[at + 2] & 0xc7) == 0x05)
        addresses.push_back(x86::relative(code, at + 3));
    return addresses;
  }
  std::array<LinkAddress, 32> pages{};
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    const std::uint32_t word = arm::word(bytes, at);
    if (arm::is_adrp(word)) pages[arm::field(word, 0, 5)] = arm::page_of(word, code.address + at);
    if (arm::is_add(word)) addresses.push_back(pages[arm::field(word, 5, 5)] + arm::field(word, 10, 12));
  }
  return addresses;
}

std::vector<LinkAddress> find_immediate_addresses(Architecture architecture, PlacedBytes code) {
  std::vector<LinkAddress> addresses;
  if (architecture != Architecture::x86_64) return addresses;
  for (std::size_t at = 0; at < code.bytes.size(); ++at) {
    const auto value = value_at<std::uint32_t>(code.bytes, at + 1);
    if ((code.bytes[at] & 0xf8) == 0xb8 && value) addresses.push_back({*value});  // mov $value, %r32
  }
  return addresses;
}

std::vector<LinkAddress> find_call_targets(Architecture architecture, PlacedBytes code) {
  std::vector<LinkAddress> targets;
  if (architecture == Architecture::x86_64) {
    for (std::size_t at = 0; at + 5 <= code.bytes.size(); ++at)
      if (code.bytes[at] == x86::call) targets.push_back(x86::relative(code, at + 1));
    return targets;
  }
  for (std::size_t at = 0; at < code.bytes.size(); at += 4)
    if (const std::uint32_t word = arm::word(code.bytes, at); arm::is_call(word))
      targets.push_back(code.address + at + 4 * arm::signed_field(word, 0, 26));
  return targets;
}

bool branches_into(Architecture architecture, PlacedBytes code, AddressRange part) {
  // AArch64's conditional branches do not reach far enough, so its cold parts look like tail calls.
  if (architecture != Architecture::x86_64) return false;
  const Bytes bytes = code.bytes;
  for (std::size_t at = 0; at + 5 <= bytes.size(); ++at) {
    const bool is_conditional = at > 0 && bytes[at - 1] == 0x0f && (bytes[at] & 0xf0) == 0x80;
    if (!is_conditional && bytes[at] != x86::jump) continue;
    const LinkAddress target = x86::relative(code, at + 1);
    if (part.contains(target) && (is_conditional || target != part.begin)) return true;
  }
  return false;
}

std::size_t leading_padding(Architecture architecture, Bytes code) {
  std::size_t size = 0;
  if (architecture == Architecture::x86_64) {
    while (const std::size_t length = x86::padding_length(text_of(code.subspan(size)))) size += length;
    return size;
  }
  while (size < code.size() && (arm::word(code, size) == arm::nop || arm::word(code, size) == 0)) size += 4;
  return std::min(size, code.size());
}

bool ends_like_a_function(Architecture architecture, Bytes code) {
  constexpr std::size_t longest_padding = 64;
  for (std::size_t padding = 0; padding < std::min(code.size(), longest_padding); ++padding) {
    if (leading_padding(architecture, code.last(padding)) != padding) continue;
    const std::size_t end = code.size() - padding;
    const auto byte = [&](std::size_t back) { return value_at<std::uint8_t>(code, end - back); };
    const std::uint32_t word = arm::word(code, end - 4);
    if (architecture == Architecture::x86_64 ? byte(1) == x86::ret || byte(2) == x86::short_jump ||
                                                   byte(5) == x86::jump || byte(5) == x86::call
                                             : word == arm::ret || arm::is_jump(word) || arm::is_call(word))
      return true;
  }
  return false;
}

}  // namespace loopglass::binary
