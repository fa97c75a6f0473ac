#include "code/binary/image.h"

#include <algorithm>

#include "code/binary/symbols.h"

namespace loopglass::binary {
namespace {

void apply_loader_relocations(const ElfFile& file, std::span<const Symbol> symbols, Image& image) {
  const std::vector<Symbol> dynamic = file.symbols(SHT_DYNSYM);
  const auto resolvers = ifunc_resolvers(symbols);
  for (const Section& section : file.sections()) {
    if (section.header.sh_type != SHT_RELA || !section.is_loaded()) continue;
    for (const Elf64_Rela& relocation : entries_of<Elf64_Rela>(section.bytes)) {
      const LinkAddress slot{relocation.r_offset};
      const auto addend = static_cast<std::uint64_t>(relocation.r_addend);
      const std::uint32_t type = ELF64_R_TYPE(relocation.r_info);
      const std::uint32_t index = ELF64_R_SYM(relocation.r_info);
      if (type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE) {
        image.pointers[slot] = {addend};
      } else if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
        const auto resolver = resolvers.find({addend});
        image.imports[slot] = resolver == resolvers.end() ? std::string_view() : resolver->second->name;
      } else if (index != 0 && index < dynamic.size() && type != R_X86_64_COPY && type != R_AARCH64_COPY) {
        const Symbol& symbol = dynamic[index];
        image.imports[slot] = symbol.name;
        if (symbol.section != SHN_UNDEF && symbol.type != STT_GNU_IFUNC && symbol.type != STT_TLS)
          image.pointers[slot] = symbol.address + addend;
      }
    }
  }
}

}  // namespace

Bytes Image::bytes_at(LinkAddress address) const {
  const auto after = std::ranges::upper_bound(regions, address, {}, &PlacedBytes::address);
  if (after == regions.begin()) return {};
  const PlacedBytes& region = *std::prev(after);
  return region.range().contains(address) ? region.bytes.subspan(address - region.address) : Bytes();
}

Bytes Image::bytes_in(AddressRange range) const {
  const Bytes bytes = bytes_at(range.begin);
  return bytes.first(std::min<std::size_t>(bytes.size(), range.size()));
}

Image load_image(const ElfFile& file, std::span<const Symbol> symbols) {
  Image image;
  for (const Segment& segment : file.segments())
    if (segment.header.p_type == PT_LOAD && !segment.bytes.empty())
      image.regions.push_back({{segment.header.p_vaddr}, segment.bytes});
  std::ranges::sort(image.regions, {}, &PlacedBytes::address);
  apply_loader_relocations(file, symbols, image);
  return image;
}

}  // namespace loopglass::binary
