#pragma once

#include <elf.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/address.h"
#include "support/architecture.h"
#include "support/byte_tables.h"
#include "support/bytes.h"
#include "support/files.h"

namespace loopglass::binary {

using Buffer = std::vector<std::uint8_t>;

struct Section {
  std::string_view name;
  Elf64_Shdr header{};
  Bytes bytes;  // Empty for a section that takes no room in the file.

  bool is_loaded() const { return (header.sh_flags & SHF_ALLOC) != 0; }
  bool is_code() const { return is_loaded() && (header.sh_flags & SHF_EXECINSTR) != 0; }
  LinkAddress address() const { return {header.sh_addr}; }
};

struct Segment {
  Elf64_Phdr header{};
  Bytes bytes;
};

struct Symbol {
  std::string_view name;  // Without its version.
  LinkAddress address;
  std::uint64_t size = 0;
  std::uint32_t section = SHN_UNDEF;  // Undefined for absolute and common symbols too.
  std::uint32_t source_file = 0;      // Tells apart the local symbols of two files; 0 for the others.
  std::uint8_t type = STT_NOTYPE;
  std::uint8_t binding = STB_LOCAL;
};

/// The tables of a 64-bit little-endian ELF file. All its sections and segments lie inside the file.
class ElfFile {
 public:
  /// Throws Error, naming the file, if it is not such a file, is cut short or is damaged.
  explicit ElfFile(const std::filesystem::path& path);
  /// A file held in memory, which errors call `name`.
  ElfFile(Buffer content, std::string name);

  const std::string& name() const { return name_; }
  Bytes bytes() const { return bytes_; }
  Architecture architecture() const { return architecture_; }
  bool is_object_file() const { return header_.e_type == ET_REL; }
  bool has_fixed_addresses() const { return header_.e_type == ET_EXEC; }
  std::span<const Section> sections() const { return sections_; }
  std::span<const Segment> segments() const { return segments_; }

  /// The first section of that name that has content, outside any COMDAT group.
  const Section* section(std::string_view name) const;
  const Segment* segment(std::uint32_t type) const;
  /// The table of type SHT_SYMTAB or SHT_DYNSYM, by index. Empty if there is none.
  std::vector<Symbol> symbols(std::uint32_t type) const;
  /// In hex; empty if it has none.
  std::string build_id() const;

  /// Gives a section of an object file its place. Its symbols follow.
  void place_section(std::size_t index, LinkAddress address) {
    sections_[index].header.sh_addr = address.value;
  }

 private:
  void read_header();
  void read_sections();
  void read_segments();
  Bytes part(std::uint64_t offset, std::uint64_t size, std::string_view what) const;

  std::string name_;
  std::optional<MappedFile> mapping_;
  Buffer content_;
  Bytes bytes_;
  Elf64_Ehdr header_{};
  Architecture architecture_ = Architecture::x86_64;
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
};

}  // namespace loopglass::binary
