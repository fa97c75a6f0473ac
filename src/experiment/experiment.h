#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "experiment/counts.h"
#include "experiment/recording.h"

namespace loopglass::experiment {

inline constexpr int format_version = 1;

/// Where a module's bytes can be read. Always the recorded build, never another.
struct ModuleFiles {
  std::filesystem::path elf;
  /// Holds the debug files that were kept with it, each under its own file name. Where two share a name, the
  /// later ones are in the subfolders 1, 2 and so on.
  std::optional<std::filesystem::path> debug_folder;
};

/// An experiment's folder, known to be of a format that this version reads.
class Experiment {
 public:
  /// Throws Error if the folder holds no experiment, or one from a newer version.
  static Experiment open(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  /// The name given with --name, or else the folder's.
  const std::string& name() const { return name_; }
  /// The number of ranks that the launcher announced, if the recorders ran under one.
  std::optional<std::uint32_t> world_size() const { return world_size_; }
  /// Sentences on what is wrong with the folder itself. Each recording names its own damage.
  const std::vector<std::string>& damage() const { return damage_; }

  /// In the order of their ranks.
  std::vector<std::filesystem::path> recording_files() const;
  /// Empty if the recorded build was not kept and is no longer at its path.
  std::optional<ModuleFiles> find_module(const Module& module) const;

  /// The latest complete counting run. If a part of it is damaged, it has a note and no functions.
  std::optional<Counts> read_counts() const;

  /// The measured roofs, as the text that machine/ wrote.
  std::optional<std::string> read_calibration() const;
  void write_calibration(const std::string& text) const;

  std::filesystem::path page_path() const;

 private:
  std::filesystem::path folder_;
  std::string name_;
  std::optional<std::uint32_t> world_size_;
  std::vector<std::string> damage_;
};

/// The rank that wrote one of recording_files(), known even if the file is unreadable.
std::optional<std::uint32_t> rank_of_file(const std::filesystem::path& file);

}  // namespace loopglass::experiment
