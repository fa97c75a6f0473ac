#include "experiment/debug_files.h"

#include <algorithm>
#include <set>

#include "support/build_id.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string first_string(const std::string& section) { return section.substr(0, section.find('\0')); }

/// An earlier build may have left its debug file in a place that is searched first.
bool may_be_of_build(const fs::path& path, const std::string& id) {
  const std::optional<OpenFile> file = OpenFile::open(path);
  if (!file) return false;
  const std::string own_id = ElfFile(*file).build_id();
  return own_id.empty() || own_id == id;
}

std::optional<fs::path> separate_debug_file(const ElfFile& elf, const fs::path& path) {
  std::vector<fs::path> places;
  const std::string id = elf.build_id();
  if (id.size() > 2) places.push_back(system_debug_folder / (build_id_stem(id) += ".debug"));
  if (const std::string name = first_string(elf.section(".gnu_debuglink")); !name.empty())
    for (fs::path& place : debug_link_paths(path.parent_path(), name)) places.push_back(std::move(place));
  const auto found = std::ranges::find_if(
      places, [&](const fs::path& place) { return place != path && may_be_of_build(place, id); });
  return found == places.end() ? std::nullopt : std::optional(*found);
}

/// A skeleton unit names its .dwo file and its compilation folder in the string sections. Trying each name in
/// each folder finds the files without parsing DWARF.
void add_dwo_files(const ElfFile& elf, const fs::path& path, std::set<fs::path>& files) {
  if (!elf.has_section(".debug_addr")) return;
  const std::string strings = elf.section(".debug_str") + elf.section(".debug_line_str");
  std::vector<std::string_view> names;
  std::set<std::string_view> absolute_paths;
  for (std::size_t start = 0; start < strings.size();) {
    const std::string_view text = strings.c_str() + start;
    if (text.ends_with(".dwo")) names.push_back(text);
    if (text.starts_with('/')) absolute_paths.insert(text);
    start += text.size() + 1;
  }
  if (names.empty()) return;
  std::set<fs::path> folders{path.parent_path()};
  std::error_code ignored;
  for (const std::string_view candidate : absolute_paths)
    if (fs::is_directory(candidate, ignored)) folders.emplace(candidate);
  // The folders of included headers are among the candidates, so a large program would try millions.
  constexpr std::size_t most_tries = 200'000;
  std::size_t tries = 0;
  for (const fs::path& folder : folders)
    for (const std::string_view name : names)
      if (++tries <= most_tries && is_file(folder / name)) files.insert((folder / name).lexically_normal());
}

/// The files that the DWARF in `elf`, which lies at `holder`, refers to.
void add_supplements(const ElfFile& elf, const fs::path& holder, const fs::path& module,
                     std::set<fs::path>& files) {
  const std::string standard = elf.section(".debug_sup");
  const std::string shared =
      first_string(standard.size() > debug_sup_name_offset ? standard.substr(debug_sup_name_offset)
                                                           : elf.section(".gnu_debugaltlink"));
  if (is_file(holder.parent_path() / shared)) files.insert(holder.parent_path() / shared);
  const fs::path package = module.string() + ".dwp";
  if (is_file(package))
    files.insert(package);
  else
    add_dwo_files(elf, module, files);
}

}  // namespace

std::vector<fs::path> find_debug_files(const ElfFile& elf, const fs::path& path) {
  std::set<fs::path> files;
  if (elf.has_section(".debug_info")) {
    add_supplements(elf, path, path, files);
  } else if (const std::optional<fs::path> separate = separate_debug_file(elf, path)) {
    files.insert(*separate);
    if (const std::optional<OpenFile> file = OpenFile::open(*separate))
      add_supplements(ElfFile(*file), *separate, path, files);
  }
  return {files.begin(), files.end()};
}

}  // namespace loopglass::experiment
