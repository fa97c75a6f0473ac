#include "experiment/experiment.h"

#include <algorithm>

#include "experiment/elf_file.h"
#include "experiment/folder.h"
#include "experiment/layout.h"
#include "experiment/module_copy.h"
#include "experiment/record_file.h"

namespace loopglass::experiment {
namespace fs = std::filesystem;
namespace {

bool is_at_its_path(const Module& module) {
  const std::optional<OpenFile> file = OpenFile::open(module.path);
  return file && ElfFile(*file).has_key(module.key);
}

}  // namespace

Experiment Experiment::open(const fs::path& folder) {
  if (::access(folder.c_str(), R_OK) != 0) fail_with_errno("Cannot read the experiment {}", folder.string());
  if (!holds_experiment(folder))
    fail("{} holds no experiment. Give the folder that `loopglass record` or `loopglass run` made.",
         folder.string());
  Experiment experiment;
  experiment.folder_ = folder;
  try {
    const auto manifest = read_record_file<layout::Manifest>(folder / layout::manifest, ChunkKind::manifest);
    experiment.name_ = manifest.name;
    experiment.world_size_ = manifest.world_size;
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    experiment.damage_.push_back(fmt::format("{} The run's name is lost.", error.what()));
  }
  // The empty name at the end makes "run1", "run1/" and "." alike.
  if (experiment.name_.empty())
    experiment.name_ = (fs::absolute(folder) / "").lexically_normal().parent_path().filename().string();
  return experiment;
}

std::vector<fs::path> Experiment::recording_files() const {
  std::vector<std::pair<std::optional<std::uint32_t>, fs::path>> by_rank;
  for (const fs::path& file : layout::files_in(folder_ / layout::recordings, layout::recording_suffix))
    by_rank.emplace_back(rank_of_file(file), file);
  std::ranges::sort(by_rank);
  std::vector<fs::path> files;
  files.reserve(by_rank.size());
  for (auto& [rank, file] : by_rank) files.push_back(std::move(file));
  return files;
}

std::optional<ModuleFiles> Experiment::find_module(const Module& module) const {
  const std::optional<fs::path> kept = layout::module_folder(folder_, module.key);
  if (!kept) return std::nullopt;
  ModuleFiles files;
  std::error_code ignored;
  if (fs::is_directory(*kept / layout::kept_debug_files, ignored))
    files.debug_folder = *kept / layout::kept_debug_files;
  if (const std::optional<fs::path> copy = intact_copy(*kept))
    files.elf = *copy;
  else if (module.kind == ModuleKind::file && is_at_its_path(module))
    files.elf = module.path;
  else
    return std::nullopt;
  return files;
}

std::optional<std::string> Experiment::read_calibration() const {
  return try_read_file(folder_ / layout::calibration);
}

void Experiment::write_calibration(const std::string& text) const {
  replace_file(folder_ / layout::calibration, text);
}

fs::path Experiment::page_path() const { return folder_ / layout::page; }

}  // namespace loopglass::experiment
