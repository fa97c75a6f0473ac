#include "code/binary/debug_files.h"

#include <zlib.h>

#include "code/binary/compression.h"
#include "support/build_id.h"
#include "support/error.h"

namespace loopglass::binary {
namespace {

using std::filesystem::path;

template <class Predicate>
std::unique_ptr<ElfFile> first_match(const std::vector<path>& candidates, Predicate matches) {
  for (const path& candidate : candidates)
    if (std::unique_ptr<ElfFile> file = try_open(candidate); file && matches(*file)) return file;
  return nullptr;
}

std::vector<path> paths_by_build_id(const std::string& id, const ModuleOptions& options) {
  if (id.size() <= 2) return {};
  const path in_tree = build_id_stem(id) += ".debug";
  if (!options.debug_folder) return {system_debug_folder / in_tree};
  const path& folder = *options.debug_folder;
  return {folder / in_tree, folder / in_tree.filename(), folder / (id + ".debug"),
          system_debug_folder / in_tree};
}

/// Symbolic links are followed, since a debug file lies beside the real file.
path folder_of(const path& file) {
  std::error_code failure;
  const path real = std::filesystem::canonical(file, failure);
  return (failure ? file : real).parent_path();
}

std::vector<path> nearby_folders(const ElfFile& file, const ModuleOptions& options) {
  std::vector<path> folders;
  if (options.debug_folder) folders.push_back(*options.debug_folder);
  folders.push_back(folder_of(file.name()));
  if (!options.original_path.empty()) folders.push_back(folder_of(options.original_path));
  return folders;
}

struct SharedFileLink {
  std::string_view name;
  std::string id;  // In hex.
};

/// GNU's section holds a name and a build id. DWARF 5's holds a version and a flag, a name, and a checksum
/// after its size.
std::optional<SharedFileLink> shared_file_link(const ElfFile& file) {
  const Section* standard = file.section(".debug_sup");
  const Section* link = standard != nullptr ? standard : file.section(".gnu_debugaltlink");
  if (link == nullptr) return std::nullopt;
  const std::size_t name_start = standard != nullptr ? debug_sup_name_offset : 0;
  const std::string_view name = string_at(link->bytes, name_start);
  const std::size_t id_start = name_start + name.size() + (standard != nullptr ? 2 : 1);
  return SharedFileLink{name, in_hex(link->bytes.subspan(std::min(id_start, link->bytes.size())))};
}

}  // namespace

bool has_dwarf(const ElfFile& file) {
  return file.section(".debug_info") != nullptr || file.section(".zdebug_info") != nullptr;
}

std::unique_ptr<ElfFile> try_open(const path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
  try {
    return std::make_unique<ElfFile>(path);
  } catch (const Error&) {
    return nullptr;
  }
}

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const ModuleOptions& options) {
  const std::string id = file.build_id();
  std::vector<path> candidates = paths_by_build_id(id, options);
  std::optional<std::uint32_t> checksum;
  if (const Section* link = file.section(".gnu_debuglink")) {
    const path name = path(string_at(link->bytes, 0)).filename();
    checksum = value_at<std::uint32_t>(link->bytes, link->bytes.size() - 4);
    for (const path& folder : nearby_folders(file, options))
      for (path& place : debug_link_paths(folder, name)) candidates.push_back(std::move(place));
  }
  return first_match(candidates, [&](const ElfFile& other) {
    if (other.bytes().size() == file.bytes().size() && !has_dwarf(other)) return false;  // The module itself.
    // The build id spares reading the whole file.
    return id.empty() ? checksum == crc32_z(0, other.bytes().data(), other.bytes().size())
                      : other.build_id() == id;
  });
}

std::unique_ptr<ElfFile> find_shared_debug_file(const ElfFile& debug_file, const ModuleOptions& options) {
  const std::optional<SharedFileLink> link = shared_file_link(debug_file);
  if (!link) return nullptr;
  std::vector<path> candidates = paths_by_build_id(link->id, options);
  for (const path& folder : nearby_folders(debug_file, options)) {
    candidates.push_back(folder / link->name);
    candidates.push_back(folder / path(link->name).filename());
  }
  return first_match(candidates, [&](const ElfFile& other) {
    // DWARF 5's supplementary file has the same checksum in a link that names no file.
    const std::optional<SharedFileLink> own = shared_file_link(other);
    return link->id == (own && own->name.empty() ? own->id : other.build_id());
  });
}

std::vector<path> split_file_candidates(const ElfFile& file, const ModuleOptions& options,
                                        const path& written) {
  const path module = options.original_path.empty() ? path(file.name()) : options.original_path;
  std::vector<path> candidates;
  for (const path& folder : nearby_folders(file, options)) {
    candidates.push_back(folder / module.filename() += ".dwp");
    candidates.push_back(folder / written.filename());
  }
  // An experiment keeps files of one name in the subfolders 1, 2 and so on.
  std::error_code ignored;
  for (int copy = 1;
       options.debug_folder && is_directory(*options.debug_folder / std::to_string(copy), ignored); ++copy)
    candidates.push_back(*options.debug_folder / std::to_string(copy) / written.filename());
  candidates.push_back(written);
  return candidates;
}

std::unique_ptr<ElfFile> embedded_symbol_file(const ElfFile& file) {
  const Section* section = file.section(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  try {
    return std::make_unique<ElfFile>(decompress_xz(section->bytes), file.name());
  } catch (const Error&) {
    return nullptr;  // The unwind tables still bound the functions.
  }
}

}  // namespace loopglass::binary
