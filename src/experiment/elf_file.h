#pragma once

#include <elf.h>
#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.h"

namespace loopglass::experiment {

/// Two lower-case digits a byte, as build ids are written.
std::string hex_of(std::string_view bytes);

/// This process's vDSO, which is the same in every process of its kind. Empty if there is none.
std::string_view vdso_image();

/// An open regular file. It is read and never mapped, since a rebuild may truncate it at any moment.
class OpenFile {
 public:
  static std::optional<OpenFile> open(const std::filesystem::path& path);
  /// A file in memory.
  static std::optional<OpenFile> holding(std::string_view content);

  /// As it was when it was opened.
  const struct stat& status() const { return status_; }
  std::uint64_t size() const { return status_.st_size; }
  bool is_unchanged() const;
  /// Empty unless all of it is there.
  std::string read(std::uint64_t offset, std::uint64_t size) const;
  /// Hashes the content, and writes it to `copy` if that is given. Empty, with errno set, on failure.
  std::optional<std::uint64_t> hash(const Descriptor* copy = nullptr) const;

 private:
  static std::optional<OpenFile> adopt(Descriptor descriptor);

  Descriptor descriptor_;
  struct stat status_{};
};

/// The little that recording needs of ELF, without LLVM. Anything damaged reads as absent.
class ElfFile {
 public:
  /// `file` must outlive it.
  explicit ElfFile(const OpenFile& file);

  bool is_elf() const { return is_elf_; }
  /// In hex; empty if it has none.
  std::string build_id() const;
  /// The build id, or else a hash of the content. Empty if it is not ELF.
  std::string key() const;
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
