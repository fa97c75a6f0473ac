#include "code/binary/object_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace loopglass::binary {
namespace {

enum class Base : std::uint8_t { zero, place, page };
enum class Target : std::uint8_t { symbol, got_slot };

/// A relocation stores `bits` bits of (target - base), less its `dropped` low bits, from bit `position` on.
struct Rule {
  std::uint32_t type;
  Base base;
  std::uint8_t bits;
  std::uint8_t position = 0;
  std::uint8_t dropped = 0;
  Target target = Target::symbol;
};

// The two architectures' numbers do not overlap. Types that are not here move no branch and no table.
constexpr auto rules = std::to_array<Rule>({
    {R_X86_64_64, Base::zero, 64},
    {R_X86_64_32, Base::zero, 32},
    {R_X86_64_32S, Base::zero, 32},
    {R_X86_64_TPOFF32, Base::zero, 32},
    {R_X86_64_DTPOFF32, Base::zero, 32},
    {R_X86_64_PC32, Base::place, 32},
    {R_X86_64_PLT32, Base::place, 32},
    {R_X86_64_PC64, Base::place, 64},
    {R_X86_64_GOTPCREL, Base::place, 32, 0, 0, Target::got_slot},
    {R_X86_64_GOTPCRELX, Base::place, 32, 0, 0, Target::got_slot},
    {R_X86_64_REX_GOTPCRELX, Base::place, 32, 0, 0, Target::got_slot},
    {R_X86_64_GOTTPOFF, Base::place, 32, 0, 0, Target::got_slot},
    {R_AARCH64_ABS64, Base::zero, 64},
    {R_AARCH64_ABS32, Base::zero, 32},
    {R_AARCH64_PREL64, Base::place, 64},
    {R_AARCH64_PREL32, Base::place, 32},
    {R_AARCH64_CALL26, Base::place, 26, 0, 2},
    {R_AARCH64_JUMP26, Base::place, 26, 0, 2},
    {R_AARCH64_CONDBR19, Base::place, 19, 5, 2},
    {R_AARCH64_LD_PREL_LO19, Base::place, 19, 5, 2},
    {R_AARCH64_TSTBR14, Base::place, 14, 5, 2},
    // adr and adrp keep their offset in two fields, so they have two rules each.
    {R_AARCH64_ADR_PREL_LO21, Base::place, 2, 29, 0},
    {R_AARCH64_ADR_PREL_LO21, Base::place, 19, 5, 2},
    {R_AARCH64_ADR_PREL_PG_HI21, Base::page, 2, 29, 12},
    {R_AARCH64_ADR_PREL_PG_HI21, Base::page, 19, 5, 14},
    {R_AARCH64_ADR_GOT_PAGE, Base::page, 2, 29, 12, Target::got_slot},
    {R_AARCH64_ADR_GOT_PAGE, Base::page, 19, 5, 14, Target::got_slot},
    {R_AARCH64_ADD_ABS_LO12_NC, Base::zero, 12, 10, 0},
    {R_AARCH64_LDST8_ABS_LO12_NC, Base::zero, 12, 10, 0},
    {R_AARCH64_LDST16_ABS_LO12_NC, Base::zero, 11, 10, 1},
    {R_AARCH64_LDST32_ABS_LO12_NC, Base::zero, 10, 10, 2},
    {R_AARCH64_LDST64_ABS_LO12_NC, Base::zero, 9, 10, 3},
    {R_AARCH64_LDST128_ABS_LO12_NC, Base::zero, 8, 10, 4},
    {R_AARCH64_LD64_GOT_LO12_NC, Base::zero, 9, 10, 3, Target::got_slot},
});

constexpr std::uint64_t page_bytes = 4096;
constexpr std::uint64_t slot_bytes = 8;
// Keeps accesses to two undefined arrays from looking like neighbours.
constexpr std::uint64_t undefined_symbol_bytes = 4096;
// Keeps everything within reach of a 32-bit offset, however large the zeroed arrays are.
constexpr std::uint64_t largest_zeroed_bytes = 1 << 28;

LinkAddress aligned(LinkAddress address, std::uint64_t alignment) {
  const std::uint64_t mask = std::bit_ceil(std::clamp<std::uint64_t>(alignment, 1, page_bytes)) - 1;
  return {(address.value + mask) & ~mask};
}

void apply(const Rule& rule, LinkAddress target, LinkAddress place, std::span<std::uint8_t> bytes) {
  const std::size_t size = rule.bits == 64 ? 8 : 4;
  if (bytes.size() < size) return;
  std::uint64_t value = target.value;
  if (rule.base == Base::place) value -= place.value;
  if (rule.base == Base::page) value -= place.value & ~(page_bytes - 1);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - rule.bits) << rule.position;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data(), size);
  word = (word & ~mask) | ((value >> rule.dropped << rule.position) & mask);
  std::memcpy(bytes.data(), &word, size);
}

/// Symbol i has slot i of the table at `got`.
void relocate(const Section& relocations, std::span<const Symbol> symbols, LinkAddress got,
              LinkAddress address, std::span<std::uint8_t> content) {
  for (const Elf64_Rela& relocation : entries_of<Elf64_Rela>(relocations.bytes)) {
    const std::size_t index = ELF64_R_SYM(relocation.r_info);
    if (index >= symbols.size() || relocation.r_offset >= content.size()) continue;
    for (const Rule& rule : rules) {
      if (rule.type != ELF64_R_TYPE(relocation.r_info)) continue;
      const LinkAddress target =
          rule.target == Target::symbol ? symbols[index].address : got + index * slot_bytes;
      apply(rule, target + relocation.r_addend, address + relocation.r_offset,
            content.subspan(relocation.r_offset));
    }
  }
}

/// Returns the first free address.
template <class Predicate>
LinkAddress place_sections(ElfFile& file, LinkAddress next, Predicate is_wanted) {
  for (std::size_t index = 0; index < file.sections().size(); ++index) {
    const Section& section = file.sections()[index];
    if (!section.is_loaded() || !is_wanted(section)) continue;
    next = aligned(next, section.header.sh_addralign);
    file.place_section(index, next);
    next = next + std::max(section.bytes.size(), std::min(section.header.sh_size, largest_zeroed_bytes));
  }
  return aligned(next + 1, page_bytes);
}

}  // namespace

Image link_object(ElfFile& file) {
  // Undefined symbols come right after the code, since an AArch64 call reaches only 128 MB.
  LinkAddress next = place_sections(file, {}, [](const Section& one) { return one.is_code(); });
  const LinkAddress first_undefined = next;
  const std::vector<Symbol> unplaced = file.symbols(SHT_SYMTAB);
  next = next + std::ranges::count(unplaced, SHN_UNDEF, &Symbol::section) * undefined_symbol_bytes;
  const LinkAddress got = next;
  place_sections(file, aligned(got + unplaced.size() * slot_bytes, page_bytes),
                 [](const Section& one) { return !one.is_code(); });

  Image image;
  std::vector<Symbol> symbols = file.symbols(SHT_SYMTAB);
  next = first_undefined;
  for (std::size_t index = 1; index < symbols.size(); ++index) {
    Symbol& symbol = symbols[index];
    const LinkAddress slot = got + index * slot_bytes;
    image.imports[slot] = symbol.name;
    if (symbol.section != SHN_UNDEF) {
      image.pointers[slot] = symbol.address;
      continue;
    }
    symbol.address = std::exchange(next, next + undefined_symbol_bytes);
    image.imports[symbol.address] = symbol.name;
  }

  const std::span<const Section> sections = file.sections();
  image.copies.resize(sections.size());
  for (std::size_t index = 0; index < sections.size(); ++index) {
    if (!sections[index].is_loaded() || sections[index].bytes.empty()) continue;
    image.copies[index].assign(sections[index].bytes.begin(), sections[index].bytes.end());
    image.regions.push_back({sections[index].address(), image.copies[index]});
  }
  std::ranges::sort(image.regions, {}, &PlacedBytes::address);
  for (const Section& section : sections) {
    const std::size_t target = section.header.sh_info;
    if (section.header.sh_type == SHT_RELA && target < sections.size())
      relocate(section, symbols, got, sections[target].address(), image.copies[target]);
  }
  return image;
}

void relocate_debug_section(const ElfFile& file, const Section& section, Buffer& content) {
  const std::size_t index = &section - file.sections().data();
  for (const Section& relocations : file.sections())
    if (relocations.header.sh_type == SHT_RELA && relocations.header.sh_info == index)
      relocate(relocations, file.symbols(SHT_SYMTAB), {}, {}, content);
}

}  // namespace loopglass::binary
