#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "experiment/recording.h"

namespace loopglass::experiment {

/// What a recorder knows of a mapped file. All but the path is optional, and guards against a file that was
/// replaced between its mapping and the recorder's hearing of it.
struct MappedModule {
  std::string path;      // The kernel's " (deleted)" may follow it.
  std::string build_id;  // In hex.
  std::uint64_t inode = 0;
  std::int64_t mapped_unix_ns = 0;
  std::uint32_t pid = 0;  // A live process that maps it, whose executable outlives deletion.
};

/// Names each module's build, and copies into the experiment those that the report will need: once for all
/// ranks, in the background. For use by one thread; never throws.
class ModuleKeeper {
 public:
  explicit ModuleKeeper(std::filesystem::path folder);
  ModuleKeeper(ModuleKeeper&&) noexcept;
  ~ModuleKeeper();

  /// Call it as soon as the mapping is known: it holds the file open, so a rebuild does no harm. The key is
  /// empty if the file is not ELF, or if the mapped build is gone and its build id is unknown.
  Module identify(const MappedModule& mapped);
  /// This machine's vDSO.
  Module identify_vdso();

  /// Call it for every sample in the module, and for every caller in it. It costs one hash lookup.
  void note_use(const Module& module);

  /// Waits for the copies. Returns warnings for the recording's notes.
  std::vector<std::string> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// ElfFile::key(). Empty if the file is unreadable or is not ELF.
std::string module_key(const std::filesystem::path& file);

}  // namespace loopglass::experiment
