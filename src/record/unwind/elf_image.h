#pragma once

#include <optional>
#include <vector>

#include "support/address.h"
#include "support/bytes.h"
#include "support/descriptor.h"

namespace loopglass::record {

/// The little of an ELF file that unwinding needs. A file is read, not mapped: a mapping would raise SIGBUS
/// if a rebuild truncated it. What is not ELF gives an image with no segments.
class ElfImage {
 public:
  struct Extent {
    FileOffset offset;
    LinkAddress address;
    std::uint64_t size = 0;
  };

  explicit ElfImage(Descriptor file);
  /// The bytes must outlive the image.
  explicit ElfImage(Bytes memory);

  /// Fewer bytes at the end of the file.
  std::vector<std::uint8_t> read(FileOffset offset, std::uint64_t size) const;

  std::optional<LinkAddress> address_of(FileOffset offset) const;
  std::optional<FileOffset> offset_of(LinkAddress address) const;

  const std::optional<Extent>& eh_frame_hdr() const { return eh_frame_hdr_; }
  std::optional<Extent> find_section(std::string_view name) const;

 private:
  template <class T>
  std::vector<T> read_table(std::uint64_t offset, std::size_t count) const;
  void read_segments();

  Descriptor file_;
  Bytes memory_;
  std::uint64_t size_ = 0;
  std::vector<Extent> segments_;
  std::optional<Extent> eh_frame_hdr_;
};

/// This process's vDSO, which is the same in every process of its kind. Empty if there is none.
Bytes own_vdso();

}  // namespace loopglass::record
