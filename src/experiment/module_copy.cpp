#include "experiment/module_copy.h"

#include <map>

#include "experiment/debug_files.h"
#include "experiment/layout.h"
#include "support/error.h"
#include "support/shared_files.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;

std::string copy_name(std::uint64_t hash) { return fmt::format("{:016x}{}", hash, layout::module_suffix); }

/// The program may be writing its own results to the same disk.
void require_room(const fs::path& folder, std::uint64_t bytes) {
  constexpr std::uint64_t spare_factor = 4;
  std::error_code error;
  const fs::space_info space = fs::space(folder, error);
  if (!error && space.capacity > 0 && space.available < spare_factor * bytes)
    fail("The disk is nearly full.");
}

/// The copy gets its name only once it is whole. Without `name`, it is named after its hash.
void copy_into(const fs::path& folder, const OpenFile& file, const std::optional<fs::path>& name) {
  require_room(folder, file.size());
  const fs::path draft = folder / ".draft";
  const Descriptor copy = layout::claim_file(draft);
  std::optional<std::uint64_t> hash = file.hash(&copy);
  if (hash && !flush_to_server(copy)) hash.reset();
  const int cause = errno;
  const bool unchanged = file.is_unchanged();
  if (hash && unchanged && ::rename(draft.c_str(), (folder / name.value_or(copy_name(*hash))).c_str()) == 0)
    return;
  ::unlink(draft.c_str());
  if (!unchanged) fail("It was overwritten during the run.");
  fail("{}.", std::strerror(hash ? errno : cause));
}

void copy_debug_files(const std::vector<fs::path>& paths, const fs::path& debug_folder) {
  std::map<fs::path, int> namesakes;
  for (const fs::path& path : paths) {
    const std::optional<OpenFile> file = OpenFile::open(path);
    if (!file) continue;
    const int earlier = namesakes[path.filename()]++;
    const fs::path folder = earlier == 0 ? debug_folder : debug_folder / std::to_string(earlier);
    layout::make_folder(folder);
    copy_into(folder, *file, path.filename());
  }
}

}  // namespace

void copy_module(const OpenFile& file, const fs::path& kept, const std::optional<fs::path>& original) {
  layout::make_folder(kept.parent_path());
  // Making the folder is the claim: exactly one rank succeeds.
  if (::mkdir(kept.c_str(), 0777) != 0) {
    if (errno == EEXIST) return;
    fail_with_errno("Cannot create {}", kept.string());
  }
  copy_into(kept, file, std::nullopt);
  if (original) copy_debug_files(find_debug_files(ElfFile(file), *original), kept / layout::kept_debug_files);
}

std::optional<fs::path> intact_copy(const fs::path& kept) {
  for (const fs::path& path : layout::files_in(kept, layout::module_suffix)) {
    const std::optional<OpenFile> file = OpenFile::open(path);
    const std::optional<std::uint64_t> hash = file ? file->hash() : std::nullopt;
    if (hash && path.filename() == copy_name(*hash)) return path;
  }
  return std::nullopt;
}

}  // namespace loopglass::experiment
