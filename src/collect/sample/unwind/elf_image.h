#pragma once

#include <optional>
#include <vector>

#include "experiment/elf_file.h"
#include "support/address.h"
#include "support/bytes.h"

namespace loopglass::sample {

/// An ELF file by its addresses. What cannot be read, or is not ELF, gives an image with no segments.
class ElfImage {
 public:
  struct Extent {
    FileOffset offset;
    LinkAddress address;
    std::uint64_t size = 0;
  };

  explicit ElfImage(std::optional<experiment::OpenFile> file);
  explicit ElfImage(Bytes content) : ElfImage(experiment::OpenFile::holding(text_of(content))) {}

  /// Empty unless all of it is there.
  std::vector<std::uint8_t> read(FileOffset offset, std::uint64_t size) const;

  std::optional<LinkAddress> address_of(FileOffset offset) const;
  std::optional<FileOffset> offset_of(LinkAddress address) const;

  const std::optional<Extent>& eh_frame_hdr() const { return eh_frame_hdr_; }
  /// Empty for a compressed one too.
  std::optional<Extent> find_section(std::string_view name) const;

 private:
  std::optional<experiment::OpenFile> file_;
  std::vector<Extent> segments_;
  std::optional<Extent> eh_frame_hdr_;
};

}  // namespace loopglass::sample
