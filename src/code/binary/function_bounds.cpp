#include "code/binary/function_bounds.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "code/binary/code_patterns.h"
#include "code/binary/symbols.h"

namespace loopglass::binary {
namespace {

constexpr auto stub_sections = std::to_array<std::string_view>({".plt", ".plt.sec", ".plt.got", ".iplt"});

/// A contiguous piece of a function.
struct Part {
  LinkAddress end;
  const Symbol* symbol = nullptr;
  std::optional<std::string_view> stub_target;
  std::optional<LinkAddress> hot_part;  // Set for a cold part.
};

/// Sources of bounds claim code in order of trust: each takes only what the ones before it left.
class Divider {
 public:
  Divider(const ElfFile& file, const Image& image, std::span<const Symbol> symbols)
      : file_(file), image_(image), symbols_(symbols), architecture_(file.architecture()) {
    for (const Section& section : file.sections())
      if (section.is_code()) add_code(section.address(), section.bytes.size());
    if (!file.sections().empty()) return;
    for (const Segment& segment : file.segments())
      if (segment.header.p_type == PT_LOAD && (segment.header.p_flags & PF_X) != 0)
        add_code({segment.header.p_vaddr}, segment.bytes.size());
  }

  void claim_stubs() {
    for (const Section& section : file_.sections()) {
      if (std::ranges::count(stub_sections, section.name) == 0) continue;
      const PlacedBytes code{section.address(), section.bytes};
      const std::vector<SlotJump> jumps = find_slot_jumps(architecture_, code);
      // From the last, so that each ends where the next begins.
      for (auto jump = jumps.rbegin(); jump != jumps.rend(); ++jump)
        if (const auto target = image_.imports.find(jump->slot); target != image_.imports.end())
          claim(jump->stub, {.end = code.range().end, .stub_target = target->second});
      claim(code.address, {.end = code.range().end, .stub_target = ""});
    }
  }

  void claim_sized_symbols() {
    for (const Symbol& symbol : symbols_)
      if (symbol.size != 0) claim(symbol.address, {.end = symbol.address + symbol.size});
  }

  void claim_unwind_entries(std::span<const UnwindEntry> entries) {
    for (const UnwindEntry& entry : entries) claim(entry.range.begin, {.end = entry.range.end});
  }

  /// Hand-written code often has neither a size nor an unwind entry.
  void claim_gaps() {
    const std::vector<AddressRange> gaps = find_gaps();
    const std::set<LinkAddress> entries = entries_in(gaps);
    for (const AddressRange& gap : gaps) {
      LinkAddress begin = gap.begin;
      for (auto entry = entries.upper_bound(begin); entry != entries.end() && *entry < gap.end; ++entry)
        claim(std::exchange(begin, *entry), {.end = *entry});
      claim(begin, {.end = gap.end});
    }
  }

  void name_parts() {
    for (auto& [begin, part] : parts_) part.symbol = symbol_at(begin);
  }

  /// Without symbols, glibc's memcpy variants are known only as the addresses that its resolver may return.
  void name_ifunc_targets() {
    for (const auto& [address, symbol] : ifunc_resolvers(symbols_)) {
      const auto resolver = parts_.find(address);
      if (resolver == parts_.end()) continue;
      for (const LinkAddress target : find_taken_addresses(architecture_, code_of(*resolver))) {
        const auto part = parts_.find(target);
        if (part == parts_.end() || symbol_at(target) != nullptr) continue;
        const Symbol*& name = part->second.symbol;
        if (name == nullptr || is_better_name(*symbol, *name)) name = symbol;
      }
    }
  }

  void join_named_cold_parts() {
    std::multimap<std::string_view, Part*> cold_parts;
    for (auto& [begin, part] : parts_) {
      const std::string_view name = part.symbol != nullptr ? part.symbol->name : "";
      const std::size_t suffix = name.rfind(".cold");
      if (suffix != std::string_view::npos &&
          name.find_first_not_of(".0123456789", suffix + 5) >= name.size())
        cold_parts.emplace(name.substr(0, suffix), &part);
    }
    // Several files may each have a static function of one name, so a match within the file has the last
    // word.
    for (const bool within_file : {false, true}) {
      for (const Symbol& hot : symbols_) {
        for (auto [match, last] = cold_parts.equal_range(hot.name); match != last; ++match) {
          Part& cold = *match->second;
          const bool is_better = within_file ? hot.source_file == cold.symbol->source_file
                                             : !cold.hot_part || hot.source_file == 0;
          if (is_better && parts_.contains(hot.address)) cold.hot_part = hot.address;
        }
      }
    }
  }

  /// gcc writes a cold part's unwind entry right after its function's, and the linker moves its code ahead.
  void join_unnamed_cold_parts(std::span<const UnwindEntry> entries) {
    for (std::size_t index = 1; index < entries.size(); ++index) {
      const AddressRange cold_range = entries[index].range;
      if (cold_range.begin >= entries[index - 1].range.begin) continue;
      const auto hot = parts_.find(entries[index - 1].range.begin);
      const auto cold = parts_.find(cold_range.begin);
      if (hot == parts_.end() || cold == parts_.end()) continue;
      if (cold->second.symbol != nullptr || cold->second.stub_target) continue;
      if (branches_into(architecture_, code_of(*hot), cold_range)) cold->second.hot_part = hot->first;
    }
  }

  std::vector<Function> functions() const {
    const auto is_cold = [&](const Part& part) {
      return part.hot_part && !parts_.at(*part.hot_part).hot_part;
    };
    std::vector<Function> functions;
    for (const auto& [begin, part] : parts_) {
      if (is_cold(part)) continue;
      Function& function = functions.emplace_back(Function{.entry = begin, .ranges = {{begin, part.end}}});
      function.symbol = part.stub_target.value_or(part.symbol != nullptr ? part.symbol->name : "");
      if (part.symbol == nullptr) function.kind = FunctionKind::unnamed;
      if (part.stub_target) function.kind = FunctionKind::stub;
      if (function.kind == FunctionKind::named) function.aliases = aliases_of(*part.symbol);
    }
    for (const auto& [begin, part] : parts_)
      if (is_cold(part))
        std::ranges::lower_bound(functions, *part.hot_part, {}, &Function::entry)
            ->ranges.push_back({begin, part.end});
    return functions;
  }

 private:
  using Parts = std::map<LinkAddress, Part>;

  void add_code(LinkAddress begin, std::size_t size) {
    const std::size_t present = image_.bytes_in({begin, begin + size}).size();
    if (present != 0) code_ends_.emplace(begin, begin + present);
  }

  PlacedBytes code_of(const Parts::value_type& part) const {
    return {part.first, image_.bytes_in({part.first, part.second.end})};
  }

  const Symbol* symbol_at(LinkAddress address) const {
    const auto found = std::ranges::lower_bound(symbols_, address, {}, &Symbol::address);
    return found != symbols_.end() && found->address == address ? &*found : nullptr;
  }

  /// `best` is the first of the symbols at its address. A symbol may be in several tables.
  std::vector<std::string_view> aliases_of(const Symbol& best) const {
    std::set<std::string_view> names;
    for (const Symbol& symbol : std::ranges::equal_range(symbols_, best.address, {}, &Symbol::address))
      if (symbol.type == STT_FUNC && symbol.name != best.name && !symbol.name.ends_with(".localalias"))
        names.insert(symbol.name);
    return {names.begin(), names.end()};
  }

  /// Does nothing if `begin` is taken. Else the part stops at the next one, or at the end of its section.
  void claim(LinkAddress begin, Part part) {
    const auto next_section = code_ends_.upper_bound(begin);
    if (next_section == code_ends_.begin()) return;
    part.end = std::min(part.end, std::prev(next_section)->second);
    const auto next = parts_.upper_bound(begin);
    if (next != parts_.begin() && std::prev(next)->second.end > begin) return;
    if (next != parts_.end()) part.end = std::min(part.end, next->first);
    if (begin < part.end) parts_.emplace_hint(next, begin, part);
  }

  /// The unclaimed code, in order, less the padding at the start of each gap.
  std::vector<AddressRange> find_gaps() const {
    std::vector<AddressRange> gaps;
    const auto add = [&](AddressRange gap) {
      if (gap.begin >= gap.end) return;
      LinkAddress code = gap.begin + leading_padding(architecture_, image_.bytes_in(gap));
      // A function may itself begin with no-ops.
      const auto symbol = std::ranges::lower_bound(symbols_, gap.begin, {}, &Symbol::address);
      if (code < gap.end && symbol != symbols_.end()) code = std::min(code, symbol->address);
      if (code < gap.end) gaps.push_back({code, gap.end});
    };
    for (const auto& [begin, end] : code_ends_) {
      LinkAddress free = begin;
      for (auto part = parts_.lower_bound(begin); part != parts_.end() && part->first < end; ++part)
        add({std::exchange(free, part->second.end), part->first});
      add({free, end});
    }
    return gaps;
  }

  /// Where functions begin inside gaps: at symbols, and at what is called or pointed to after a function's
  /// end.
  std::set<LinkAddress> entries_in(std::span<const AddressRange> gaps) const {
    std::set<LinkAddress> entries;
    const auto gap_at = [&](LinkAddress address) {
      const auto gap = std::ranges::upper_bound(gaps, address, {}, &AddressRange::end);
      return gap != gaps.end() && gap->contains(address) ? &*gap : nullptr;
    };
    const auto consider = [&](LinkAddress address) {
      const AddressRange* gap = gap_at(address);
      if (gap != nullptr && ends_like_a_function(architecture_, image_.bytes_in({gap->begin, address})))
        entries.insert(address);
    };
    for (const Symbol& symbol : symbols_) {
      const bool is_label = symbol.type == STT_NOTYPE && symbol.binding == STB_LOCAL;
      if (!is_label && gap_at(symbol.address) != nullptr) entries.insert(symbol.address);
    }
    for (const AddressRange& gap : gaps)
      std::ranges::for_each(find_call_targets(architecture_, {gap.begin, image_.bytes_in(gap)}), consider);
    for (const auto& [slot, target] : image_.pointers) consider(target);
    return entries;
  }

  const ElfFile& file_;
  const Image& image_;
  std::span<const Symbol> symbols_;
  Architecture architecture_;
  std::map<LinkAddress, LinkAddress> code_ends_;  // Of each code section, by its start.
  Parts parts_;                                   // They never overlap.
};

}  // namespace

std::vector<Function> find_functions(const ElfFile& file, const Image& image, std::span<const Symbol> symbols,
                                     std::span<const UnwindEntry> unwind_entries) {
  Divider divider(file, image, symbols);
  divider.claim_stubs();
  divider.claim_sized_symbols();
  divider.claim_unwind_entries(unwind_entries);
  divider.claim_gaps();
  divider.name_parts();
  divider.name_ifunc_targets();
  divider.join_named_cold_parts();
  divider.join_unnamed_cold_parts(unwind_entries);
  return divider.functions();
}

}  // namespace loopglass::binary
