#include "record/unwind/elf_image.h"

#include <elf.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <algorithm>

namespace loopglass::record {

ElfImage::ElfImage(Descriptor file) : file_(std::move(file)) {
  struct stat status{};
  if (::fstat(file_.get(), &status) == 0) size_ = status.st_size;
  read_segments();
}

ElfImage::ElfImage(Bytes memory) : memory_(memory), size_(memory.size()) { read_segments(); }

std::vector<std::uint8_t> ElfImage::read(FileOffset offset, std::uint64_t size) const {
  if (offset.value >= size_) return {};
  std::vector<std::uint8_t> bytes(std::min(size, size_ - offset.value));
  if (file_) {
    bytes.resize(std::max<ssize_t>(::pread(file_.get(), bytes.data(), bytes.size(), offset.value), 0));
  } else {
    std::ranges::copy(memory_.subspan(offset.value, bytes.size()), bytes.begin());
  }
  return bytes;
}

template <class T>
std::vector<T> ElfImage::read_table(std::uint64_t offset, std::size_t count) const {
  const std::vector<std::uint8_t> bytes = read({offset}, count * sizeof(T));
  std::vector<T> table(bytes.size() / sizeof(T));
  if (!table.empty()) std::memcpy(table.data(), bytes.data(), table.size() * sizeof(T));
  return table;
}

void ElfImage::read_segments() {
  const auto header = read_table<Elf64_Ehdr>(0, 1);
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      header[0].e_ident[EI_CLASS] != ELFCLASS64)
    return;
  for (const Elf64_Phdr& segment : read_table<Elf64_Phdr>(header[0].e_phoff, header[0].e_phnum)) {
    const Extent extent{{segment.p_offset}, {segment.p_vaddr}, segment.p_filesz};
    if (segment.p_type == PT_LOAD) segments_.push_back(extent);
    if (segment.p_type == PT_GNU_EH_FRAME) eh_frame_hdr_ = extent;
  }
}

std::optional<LinkAddress> ElfImage::address_of(FileOffset offset) const {
  for (const Extent& segment : segments_) {
    if (offset - segment.offset < segment.size) return segment.address + (offset - segment.offset);
  }
  return std::nullopt;
}

std::optional<FileOffset> ElfImage::offset_of(LinkAddress address) const {
  for (const Extent& segment : segments_) {
    if (address - segment.address < segment.size) return segment.offset + (address - segment.address);
  }
  return std::nullopt;
}

std::optional<ElfImage::Extent> ElfImage::find_section(std::string_view name) const {
  const auto header = read_table<Elf64_Ehdr>(0, 1);
  if (header.empty() || segments_.empty()) return std::nullopt;
  const auto sections = read_table<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
  if (header[0].e_shstrndx >= sections.size()) return std::nullopt;
  const Elf64_Shdr& name_section = sections[header[0].e_shstrndx];
  const std::vector<std::uint8_t> names = read({name_section.sh_offset}, name_section.sh_size);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_name >= names.size()) continue;
    const std::string_view rest = text_of(names).substr(section.sh_name, name.size() + 1);
    if (rest.substr(0, rest.find('\0')) == name)
      return Extent{{section.sh_offset}, {section.sh_addr}, section.sh_size};
  }
  return std::nullopt;
}

Bytes own_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  // The section headers come last.
  return {reinterpret_cast<const std::uint8_t*>(header),
          header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
}

}  // namespace loopglass::record
