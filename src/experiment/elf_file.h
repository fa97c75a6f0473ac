#pragma once

#include <elf.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/open_file.h"

namespace loopglass::experiment {

/// This process's vDSO, which is the same in every process of its kind. Empty if there is none.
std::string_view vdso_image();

/// The little that recording needs of ELF, read piece by piece. Anything damaged reads as absent.
class ElfFile {
 public:
  /// `file` must outlive it.
  explicit ElfFile(const OpenFile& file);

  /// In hex; empty if it has none.
  std::string build_id() const;
  /// Names the build: by its id, or else by a hash of a small file, or a stamp of a large one. Every rank
  /// asks, so it reads little. Empty if it is not ELF.
  std::string key() const;
  /// Also knows the hashes that the first release took of files of any size.
  bool has_key(std::string_view key) const;
  std::vector<Elf64_Phdr> segments() const;
  std::optional<Elf64_Shdr> find_section(std::string_view name) const;
  bool has_section(std::string_view name) const { return find_section(name).has_value(); }
  /// Empty if it is absent, or compressed.
  std::string section(std::string_view name) const;

 private:
  template <class Entry>
  std::vector<Entry> read_table(std::uint64_t offset, std::size_t count) const;

  const OpenFile& file_;
  Elf64_Ehdr header_{};
  bool is_elf_ = false;
};

}  // namespace loopglass::experiment
