#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "code/binary/elf_file.h"

namespace loopglass::binary {

/// Bytes and the address of the first.
struct PlacedBytes {
  LinkAddress address;
  Bytes bytes;

  AddressRange range() const { return {address, address + bytes.size()}; }
};

/// What a module would look like in memory, were it loaded at its link addresses.
struct Image {
  std::vector<PlacedBytes> regions;                       // By address.
  std::vector<Buffer> copies;                             // Owns the regions that differ from the file.
  std::unordered_map<LinkAddress, LinkAddress> pointers;  // What the loader stores, by where.
  /// Symbols by GOT slot, and an object file's undefined ones by the address made up for them.
  std::unordered_map<LinkAddress, std::string_view> imports;

  /// From `address` to the end of its region; empty outside them.
  Bytes bytes_at(LinkAddress address) const;
  /// As much of `range` as its region holds.
  Bytes bytes_in(AddressRange range) const;
};

/// The image of an executable or library. `symbols` name the IFUNC resolvers.
Image load_image(const ElfFile& file, std::span<const Symbol> symbols);

}  // namespace loopglass::binary
