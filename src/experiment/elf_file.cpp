#include "experiment/elf_file.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>

#include "experiment/checksum.h"
#include "support/error.h"
#include "support/files.h"

namespace loopglass::experiment {
namespace {

constexpr std::uint64_t hash_block_bytes = std::uint64_t{128} << 10;
constexpr std::uint64_t largest_read_bytes = std::uint64_t{256} << 20;
constexpr std::size_t longest_build_id_bytes = 64;

std::string build_id_in(std::string_view notes, std::size_t alignment) {
  const auto aligned = [&](std::size_t offset) { return (offset + alignment - 1) / alignment * alignment; };
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    const auto note = ByteReader(bytes_of(notes), "A note").read<Elf64_Nhdr>();
    const std::size_t start = aligned(sizeof note + note.n_namesz);
    if (start + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID &&
        notes.substr(sizeof note, note.n_namesz) == std::string_view("GNU\0", 4) &&
        note.n_descsz <= longest_build_id_bytes)
      return hex_of(notes.substr(start, note.n_descsz));
    notes.remove_prefix(std::min(aligned(start + note.n_descsz), notes.size()));
  }
  return "";
}

}  // namespace

std::string hex_of(std::string_view bytes) {
  std::string hex;
  for (const std::uint8_t byte : bytes_of(bytes)) hex += fmt::format("{:02x}", byte);
  return hex;
}

// The kernel's image ends with its section headers.
std::string_view vdso_image() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  return {reinterpret_cast<const char*>(header), header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
}

std::optional<OpenFile> OpenFile::adopt(Descriptor descriptor) {
  OpenFile file;
  if (::fstat(descriptor.get(), &file.status_) != 0 || !S_ISREG(file.status_.st_mode)) return std::nullopt;
  file.descriptor_ = std::move(descriptor);
  return file;
}

std::optional<OpenFile> OpenFile::open(const std::filesystem::path& path) {
  // Programs map devices too, and merely opening one can have effects.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  return adopt(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

std::optional<OpenFile> OpenFile::holding(std::string_view content) {
  Descriptor memory(::memfd_create("loopglass", MFD_CLOEXEC));
  if (!memory || !write_all(memory.get(), bytes_of(content))) return std::nullopt;
  return adopt(std::move(memory));
}

bool OpenFile::is_unchanged() const {
  struct stat now{};
  return ::fstat(descriptor_.get(), &now) == 0 && now.st_size == status_.st_size &&
         now.st_mtim.tv_sec == status_.st_mtim.tv_sec && now.st_mtim.tv_nsec == status_.st_mtim.tv_nsec;
}

std::string OpenFile::read(std::uint64_t offset, std::uint64_t size) const {
  if (offset > this->size() || size > std::min(this->size() - offset, largest_read_bytes)) return "";
  std::string content(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = ::pread(descriptor_.get(), &content[done], size - done, offset + done);
    if (count == 0 || (count < 0 && errno != EINTR)) return "";
    if (count > 0) done += count;
  }
  return content;
}

std::optional<std::uint64_t> OpenFile::hash(const Descriptor* copy) const {
  std::uint64_t sum = 0;
  for (std::uint64_t offset = 0; offset < size(); offset += hash_block_bytes) {
    errno = EIO;
    const std::string block = read(offset, std::min(hash_block_bytes, size() - offset));
    if (block.empty() || (copy != nullptr && !write_all(copy->get(), bytes_of(block)))) return std::nullopt;
    sum = checksum(bytes_of(block), sum);
  }
  return sum;
}

ElfFile::ElfFile(const OpenFile& file) : file_(file) {
  const std::string start = file.read(0, sizeof header_);
  is_elf_ = start.starts_with(ELFMAG);
  if (is_elf_ && start[EI_CLASS] == ELFCLASS64) std::memcpy(&header_, start.data(), sizeof header_);
}

template <class Entry>
std::vector<Entry> ElfFile::read_table(std::uint64_t offset, std::size_t count) const {
  const std::string bytes = file_.read(offset, count * sizeof(Entry));
  std::vector<Entry> table(bytes.size() / sizeof(Entry));
  if (!table.empty()) std::memcpy(table.data(), bytes.data(), bytes.size());
  return table;
}

std::vector<Elf64_Phdr> ElfFile::segments() const {
  return read_table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum);
}

std::string ElfFile::build_id() const {
  constexpr std::uint64_t largest_notes_bytes = 65536;
  for (const Elf64_Phdr& segment : segments()) {
    if (segment.p_type != PT_NOTE || segment.p_filesz > largest_notes_bytes) continue;
    std::string id =
        build_id_in(file_.read(segment.p_offset, segment.p_filesz), segment.p_align == 8 ? 8 : 4);
    if (!id.empty()) return id;
  }
  return "";
}

std::string ElfFile::key() const {
  if (!is_elf_) return "";
  if (std::string id = build_id(); !id.empty()) return id;
  const std::optional<std::uint64_t> hash = file_.hash();
  return hash ? fmt::format("hash-{:016x}", *hash) : "";
}

std::optional<Elf64_Shdr> ElfFile::find_section(std::string_view name) const {
  const std::vector<Elf64_Shdr> sections = read_table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum);
  if (header_.e_shstrndx >= sections.size()) return std::nullopt;
  const Elf64_Shdr& name_table = sections[header_.e_shstrndx];
  const std::string names = file_.read(name_table.sh_offset, name_table.sh_size);
  const std::string wanted = std::string(name) + '\0';
  for (const Elf64_Shdr& section : sections)
    if (section.sh_name < names.size() && names.compare(section.sh_name, wanted.size(), wanted) == 0)
      return section;
  return std::nullopt;
}

std::string ElfFile::section(std::string_view name) const {
  const std::optional<Elf64_Shdr> found = find_section(name);
  if (!found || found->sh_type == SHT_NOBITS || (found->sh_flags & SHF_COMPRESSED) != 0) return "";
  return file_.read(found->sh_offset, found->sh_size);
}

}  // namespace loopglass::experiment
