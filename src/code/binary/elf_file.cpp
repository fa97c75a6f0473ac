#include "code/binary/elf_file.h"

#include <algorithm>

#include "support/build_id.h"
#include "support/error.h"

namespace loopglass::binary {
namespace {

const Section* first_of_type(std::span<const Section> sections, std::uint32_t type) {
  const auto found = std::ranges::find(sections, type, [](const Section& one) { return one.header.sh_type; });
  return found == sections.end() ? nullptr : &*found;
}

}  // namespace

ElfFile::ElfFile(const std::filesystem::path& path)
    : name_(path.string()), mapping_(path), bytes_(mapping_->bytes()) {
  read_header();
}

ElfFile::ElfFile(Buffer content, std::string name)
    : name_(std::move(name)), content_(std::move(content)), bytes_(content_) {
  read_header();
}

Bytes ElfFile::part(std::uint64_t offset, std::uint64_t size, std::string_view what) const {
  if (size == 0) return {};
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    fail(
        "{} is cut short or damaged: {} needs {} bytes at byte {}, but the file has {}. Copy or build it "
        "again.",
        name_, what, size, offset, bytes_.size());
  }
  return bytes_.subspan(offset, size);
}

void ElfFile::read_header() {
  if (text_of(bytes_).starts_with("!<arch>"))
    fail("{} is an archive, not an ELF file. Extract its object files with `ar x`.", name_);
  if (!text_of(bytes_).starts_with(ELFMAG))
    fail("{} is not an ELF file. Give an executable, a shared library or an object file.", name_);
  header_ = entries_of<Elf64_Ehdr>(part(0, sizeof header_, "its header")).front();
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB ||
      (header_.e_machine != EM_X86_64 && header_.e_machine != EM_AARCH64)) {
    fail(
        "{} is for another architecture (ELF machine {}). Only 64-bit code for x86-64 and AArch64 can be "
        "read.",
        name_, header_.e_machine);
  }
  if (header_.e_type != ET_REL && header_.e_type != ET_EXEC && header_.e_type != ET_DYN)
    fail("{} is not an executable, a shared library or an object file (ELF type {}).", name_, header_.e_type);
  architecture_ = header_.e_machine == EM_X86_64 ? Architecture::x86_64 : Architecture::aarch64;
  read_sections();
  read_segments();
}

void ElfFile::read_sections() {
  if (header_.e_shoff == 0) return;
  const auto table = [&](std::uint32_t count) {
    return entries_of<Elf64_Shdr>(part(header_.e_shoff, count * sizeof(Elf64_Shdr), "its table of sections"));
  };
  // Numbers too large for the header are kept in the first entry.
  const Elf64_Shdr first = table(1).front();
  const std::size_t names = header_.e_shstrndx == SHN_XINDEX ? first.sh_link : header_.e_shstrndx;
  for (const Elf64_Shdr& header : table(header_.e_shnum != 0 ? header_.e_shnum : first.sh_size)) {
    const bool has_content = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
    sections_.push_back(
        {.header = header, .bytes = part(header.sh_offset, has_content ? header.sh_size : 0, "a section")});
  }
  if (names >= sections_.size())
    fail("{} is damaged: its sections' names are in a section that it lacks. Copy or build it again.", name_);
  for (Section& section : sections_) section.name = string_at(sections_[names].bytes, section.header.sh_name);
}

void ElfFile::read_segments() {
  // A separate debug file keeps the table of segments, but not their content.
  const bool is_hollow = std::ranges::any_of(
      sections_, [](const Section& one) { return one.is_code() && one.header.sh_type == SHT_NOBITS; });
  if (is_hollow) return;
  const Bytes table = part(header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr), "its table of segments");
  for (const Elf64_Phdr& header : entries_of<Elf64_Phdr>(table))
    segments_.push_back({header, part(header.p_offset, header.p_filesz, "a segment")});
}

const Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find_if(sections_, [&](const Section& one) {
    return one.name == name && !one.bytes.empty() && (one.header.sh_flags & SHF_GROUP) == 0;
  });
  return found == sections_.end() ? nullptr : &*found;
}

const Segment* ElfFile::segment(std::uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, [](const Segment& one) { return one.header.p_type; });
  return found == segments_.end() ? nullptr : &*found;
}

std::vector<Symbol> ElfFile::symbols(std::uint32_t type) const {
  const Section* table = first_of_type(sections_, type);
  if (table == nullptr || table->header.sh_link >= sections_.size()) return {};
  const Bytes names = sections_[table->header.sh_link].bytes;
  const Section* long_indexes = first_of_type(sections_, SHT_SYMTAB_SHNDX);

  std::vector<Symbol> symbols;
  std::uint32_t files_seen = 0;
  for (const Elf64_Sym& entry : entries_of<Elf64_Sym>(table->bytes)) {
    const std::string_view name = string_at(names, entry.st_name);
    Symbol symbol{.name = name.substr(0, name.find('@')), .address = {entry.st_value}, .size = entry.st_size};
    symbol.type = ELF64_ST_TYPE(entry.st_info);
    symbol.binding = ELF64_ST_BIND(entry.st_info);
    if (symbol.type == STT_FILE) ++files_seen;
    if (symbol.binding == STB_LOCAL) symbol.source_file = files_seen;
    if (entry.st_shndx < SHN_LORESERVE) symbol.section = entry.st_shndx;
    if (entry.st_shndx == SHN_XINDEX && long_indexes != nullptr)
      symbol.section = value_at<std::uint32_t>(long_indexes->bytes, 4 * symbols.size()).value_or(SHN_UNDEF);
    if (symbol.section >= sections_.size()) symbol.section = SHN_UNDEF;
    if (is_object_file()) symbol.address = sections_[symbol.section].address() + entry.st_value;
    symbols.push_back(symbol);
  }
  return symbols;
}

std::string ElfFile::build_id() const {
  std::string id;
  for (const Section& section : sections_)
    if (id.empty() && section.header.sh_type == SHT_NOTE)
      id = build_id_in(section.bytes, section.header.sh_addralign);
  for (const Segment& segment : segments_)
    if (id.empty() && segment.header.p_type == PT_NOTE)
      id = build_id_in(segment.bytes, segment.header.p_align);
  return id;
}

}  // namespace loopglass::binary
