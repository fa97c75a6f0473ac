#include "collect/count/x86/module_scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "collect/count/x86/encoding.h"

namespace loopglass::count::x86 {
namespace {

using binary::Function;

constexpr std::uint64_t short_branch_reach = 130;
constexpr std::uint32_t set_gs_request = 0x1001;  // ARCH_SET_GS

/// Four lanes, on any host.
using Words [[gnu::vector_size(16)]] = std::uint32_t;

template <class Visit>
void sweep(const binary::Module& module, const Function& function, Visit visit) {
  for (const AddressRange& range : function.ranges) {
    const Bytes bytes = module.bytes_at(range.begin);
    for (std::size_t offset = 0; offset < std::min<std::size_t>(range.size(), bytes.size());) {
      const auto encoding = read_encoding(bytes.subspan(offset), range.begin + offset);
      if (encoding) visit(*encoding, bytes.subspan(offset, encoding->length));
      offset += encoding ? encoding->length : 1;
    }
  }
}

std::uint32_t word_at(const std::uint8_t* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Visits the word at every position from 2 on that passes `test(word, position)`. The test is first given
/// Words, to rule out 32 positions at a time.
template <class Test, class Visit>
void search_words(Bytes bytes, Test test, Visit visit) {
  constexpr std::uint32_t chunk_bytes = 32;
  const auto any_passes = [&](std::uint32_t chunk) {
    decltype(Words{} == 0) passes{};
#pragma GCC unroll 8
    for (std::uint32_t load = 0; load < 8; ++load) {
      const std::uint32_t at = chunk + load % 4 + load / 4 * sizeof(Words);
      Words words;
      std::memcpy(&words, &bytes[at], sizeof words);
      passes |= test(words, Words{0, 4, 8, 12} + at);
    }
    return (passes[0] | passes[1] | passes[2] | passes[3]) != 0;
  };
  for (std::size_t chunk = 2; chunk + 4 <= bytes.size(); chunk += chunk_bytes) {
    if (chunk + chunk_bytes + 3 <= bytes.size() && !any_passes(chunk)) continue;
    for (std::uint32_t at = chunk; at < chunk + chunk_bytes && at + 4 <= bytes.size(); ++at)
      if (const std::uint32_t word = word_at(&bytes[at]); test(word, at)) visit(at, word);
  }
}

bool may_precede_displacement(std::uint8_t second_last, std::uint8_t last) {
  const bool is_branch = last == 0xE8 || last == 0xE9 || (second_last == 0x0F && (last & 0xF0) == 0x80);
  return is_branch || (last & 0xC7) == 0x05;
}

class Interiors {
 public:
  explicit Interiors(std::span<const Function* const> functions) : functions_(functions) {
    for (std::size_t i = 0; i < functions.size(); ++i)
      for (const AddressRange& range : functions[i]->ranges) by_end_[range.end] = {range.begin, i};
  }

  AddressRange extent() const { return {by_end_.begin()->second.first, by_end_.rbegin()->first}; }

  /// The function that holds `address`, unless as its entry.
  std::optional<std::size_t> find(LinkAddress address) const {
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end()) return std::nullopt;
    const auto [begin, index] = found->second;
    if (address < begin || address == functions_[index]->entry) return std::nullopt;
    return index;
  }

 private:
  std::span<const Function* const> functions_;
  std::map<LinkAddress, std::pair<LinkAddress, std::size_t>> by_end_;
};

/// Reads the word at every position as a displacement.
void add_far_suspects(const binary::Module& module, const LoadedBytes& code, const Interiors& interiors,
                      std::set<const Function*>& suspects) {
  const AddressRange extent = interiors.extent();
  const std::uint32_t bias = code.address + 4 - extent.begin;
  const std::uint32_t limit = extent.size();
  const auto test = [=](auto word, auto at) { return word + at + bias < limit; };
  search_words(code.bytes, test, [&](std::size_t at, std::int32_t displacement) {
    if (may_precede_displacement(code.bytes[at - 2], code.bytes[at - 1]) &&
        interiors.find(code.address + at + 4 + displacement))
      suspects.insert(module.function_at(code.address + at));
  });
}

void add_near_suspects(const binary::Module& module, const Function& function,
                       std::set<const Function*>& suspects) {
  suspects.insert(&function);
  for (const AddressRange& range : function.ranges) {
    for (std::uint64_t distance = 1; distance <= short_branch_reach; ++distance) {
      suspects.insert(module.function_at(range.begin - distance));
      suspects.insert(module.function_at(range.end - 1 + distance));
    }
  }
}

void examine(const binary::Module& module, const Function& suspect, const Interiors& interiors,
             std::span<const Function* const> functions, std::vector<SideEntries>& side_entries) {
  std::set<std::size_t> jumped_into;
  bool has_register_jump = false;
  sweep(module, suspect, [&](const Encoding& encoding, Bytes) {
    has_register_jump |= encoding.is_register_jump;
    const auto address = encoding.branch_target ? encoding.branch_target : encoding.operand_address;
    const auto index = address ? interiors.find(*address) : std::nullopt;
    if (!index) return;
    if (encoding.operand_address) {
      side_entries[*index].hazard =
          fmt::format("The address {:#x} inside it is used as data.", address->value);
    } else if (encoding.is_call) {
      side_entries[*index].entry_points.push_back({*address, EntryKind::by_call});
    } else if (functions[*index] != &suspect) {
      side_entries[*index].entry_points.push_back({*address, EntryKind::by_jump});
      jumped_into.insert(*index);
    }
  });
  if (!has_register_jump) return;
  for (const std::size_t index : jumped_into)
    side_entries[index].hazard = fmt::format(
        "The code at {:#x} jumps into it, and has an indirect jump that may do so too.", suspect.entry.value);
}

bool sets_gs(const binary::Module& module, const Function& function) {
  constexpr int instructions_to_call = 8;
  int since_request = instructions_to_call;
  bool found = false;
  sweep(module, function, [&](const Encoding& encoding, Bytes bytes) {
    const auto callee = encoding.branch_target ? encoding.branch_target : encoding.operand_address;
    if (++since_request < instructions_to_call) {
      const std::string_view symbol = callee ? module.callee_symbol(*callee) : "";
      found |= encoding.is_system_call || symbol == "arch_prctl" || symbol == "syscall";
    }
    found |= encoding.sets_gs;
    if (bytes.size() > 4 && word_at(bytes.last(4).data()) == set_gs_request) since_request = 0;
  });
  return found;
}

}  // namespace

std::vector<SideEntries> find_side_entries(const binary::Module& module, const LoadLayout& layout,
                                           std::span<const Function* const> functions) {
  std::vector<SideEntries> side_entries(functions.size());
  if (functions.empty()) return side_entries;
  const Interiors interiors(functions);
  std::set<const Function*> suspects;
  for (const LoadedBytes& code : layout.code_segments) add_far_suspects(module, code, interiors, suspects);
  for (const Function* function : functions) add_near_suspects(module, *function, suspects);
  suspects.erase(nullptr);
  for (const Function* suspect : suspects) examine(module, *suspect, interiors, functions, side_entries);
  return side_entries;
}

bool sets_gs(const binary::Module& module, const LoadLayout& layout) {
  // The end of `wrgsbase`, or the start of `mov esi, ARCH_SET_GS` or of `mov edi, ARCH_SET_GS`.
  const auto test = [](auto word, auto) {
    return ((word & 0xF8FFFF) == 0xD8AE0F) | ((word | 1) == (set_gs_request << 8 | 0xBF));
  };
  std::set<const Function*> suspects;
  for (const LoadedBytes& code : layout.code_segments) {
    search_words(code.bytes, test, [&](std::size_t at, std::uint32_t) {
      suspects.insert(module.function_at(code.address + at));
    });
  }
  suspects.erase(nullptr);
  return std::ranges::any_of(suspects, [&](const Function* suspect) { return sets_gs(module, *suspect); });
}

}  // namespace loopglass::count::x86
