#include "experiment/elf_file.h"

#include <fmt/core.h>
#include <sys/auxv.h>

#include "experiment/checksum.h"
#include "support/build_id.h"
#include "support/byte_tables.h"

namespace loopglass::experiment {
namespace {

constexpr std::uint64_t largest_hashed_bytes = std::uint64_t{128} << 10;
constexpr std::uint64_t stamped_end_bytes = std::uint64_t{8} << 10;
constexpr std::string_view hash_prefix = "hash-";

std::string hash_key(const OpenFile& file) {
  const std::optional<std::uint64_t> hash = file.hash();
  return hash ? fmt::format("{}{:016x}", hash_prefix, *hash) : "";
}

/// The two ends hold the segment and section tables. A rebuild may change only the middle, so the time counts
/// too.
std::string stamp_key(const OpenFile& file) {
  const timespec& modified = file.status().st_mtim;
  const std::string stamp = fmt::format("{} {}.{} ", file.size(), modified.tv_sec, modified.tv_nsec) +
                            file.read(0, stamped_end_bytes) +
                            file.read(file.size() - stamped_end_bytes, stamped_end_bytes);
  return fmt::format("stamp-{:016x}", checksum(bytes_of(stamp)));
}

}  // namespace

// The kernel's image ends with its section headers.
std::string_view vdso_image() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  return {reinterpret_cast<const char*>(header), header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
}

ElfFile::ElfFile(const OpenFile& file) : file_(file) {
  const std::string start = file.read(0, sizeof header_);
  is_elf_ = start.starts_with(ELFMAG);
  if (is_elf_ && start[EI_CLASS] == ELFCLASS64) std::memcpy(&header_, start.data(), sizeof header_);
}

template <class Entry>
std::vector<Entry> ElfFile::read_table(std::uint64_t offset, std::size_t count) const {
  return entries_of<Entry>(bytes_of(file_.read(offset, count * sizeof(Entry))));
}

std::vector<Elf64_Phdr> ElfFile::segments() const {
  return read_table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum);
}

std::string ElfFile::build_id() const {
  constexpr std::uint64_t largest_notes_bytes = 65536;
  constexpr std::size_t most_digits = 128;  // The id names a folder.
  for (const Elf64_Phdr& segment : segments()) {
    if (segment.p_type != PT_NOTE || segment.p_filesz > largest_notes_bytes) continue;
    std::string id = build_id_in(bytes_of(file_.read(segment.p_offset, segment.p_filesz)), segment.p_align);
    if (!id.empty() && id.size() <= most_digits) return id;
  }
  return "";
}

std::string ElfFile::key() const {
  if (!is_elf_) return "";
  if (std::string id = build_id(); !id.empty()) return id;
  return file_.size() <= largest_hashed_bytes ? hash_key(file_) : stamp_key(file_);
}

bool ElfFile::has_key(std::string_view key) const {
  return key == (key.starts_with(hash_prefix) ? hash_key(file_) : this->key());
}

std::optional<Elf64_Shdr> ElfFile::find_section(std::string_view name) const {
  const std::vector<Elf64_Shdr> sections = read_table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum);
  if (header_.e_shstrndx >= sections.size()) return std::nullopt;
  const Elf64_Shdr& name_table = sections[header_.e_shstrndx];
  const std::string names = file_.read(name_table.sh_offset, name_table.sh_size);
  for (const Elf64_Shdr& section : sections)
    if (string_at(bytes_of(names), section.sh_name) == name) return section;
  return std::nullopt;
}

std::string ElfFile::section(std::string_view name) const {
  const std::optional<Elf64_Shdr> found = find_section(name);
  if (!found || found->sh_type == SHT_NOBITS || (found->sh_flags & SHF_COMPRESSED) != 0) return "";
  return file_.read(found->sh_offset, found->sh_size);
}

}  // namespace loopglass::experiment
