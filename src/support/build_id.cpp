#include "support/build_id.h"

#include <elf.h>
#include <fmt/ranges.h>

#include "support/byte_tables.h"

namespace loopglass {

namespace fs = std::filesystem;

std::string in_hex(Bytes bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

std::string build_id_in(Bytes notes, std::uint64_t alignment) {
  const std::size_t mask = alignment == 8 ? 7 : 3;
  const auto aligned = [&](std::size_t offset) { return (offset + mask) & ~mask; };
  std::size_t offset = 0;
  while (const auto note = value_at<Elf64_Nhdr>(notes, offset)) {
    const std::size_t owner = offset + sizeof *note;
    const std::size_t content = aligned(owner + note->n_namesz);
    if (content + note->n_descsz > notes.size()) break;
    if (note->n_type == NT_GNU_BUILD_ID && string_at(notes, owner) == "GNU")
      return in_hex(notes.subspan(content, note->n_descsz));
    offset = aligned(content + note->n_descsz);
  }
  return "";
}

fs::path build_id_stem(const std::string& id) {
  return fs::path(".build-id") / id.substr(0, 2) / id.substr(2);
}

std::vector<fs::path> debug_link_paths(const fs::path& folder, const fs::path& name) {
  return {folder / name, folder / ".debug" / name, system_debug_folder / folder.relative_path() / name};
}

}  // namespace loopglass
