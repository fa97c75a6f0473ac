#include "collect/sample/unwind/elf_image.h"

namespace loopglass::sample {

ElfImage::ElfImage(std::optional<experiment::OpenFile> file) : file_(std::move(file)) {
  if (!file_) return;
  for (const Elf64_Phdr& segment : experiment::ElfFile(*file_).segments()) {
    const Extent extent{{segment.p_offset}, {segment.p_vaddr}, segment.p_filesz};
    if (segment.p_type == PT_LOAD) segments_.push_back(extent);
    if (segment.p_type == PT_GNU_EH_FRAME) eh_frame_hdr_ = extent;
  }
}

std::vector<std::uint8_t> ElfImage::read(FileOffset offset, std::uint64_t size) const {
  const std::string content = file_ ? file_->read(offset.value, size) : "";
  return {content.begin(), content.end()};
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
  const auto section = file_ ? experiment::ElfFile(*file_).find_section(name) : std::nullopt;
  if (!section || (section->sh_flags & SHF_COMPRESSED) != 0) return std::nullopt;
  return Extent{{section->sh_offset}, {section->sh_addr}, section->sh_size};
}

}  // namespace loopglass::sample
