#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "collect/sample/observation.h"
#include "collect/sample/unwind/module_code.h"
#include "experiment/module_keeper.h"
#include "experiment/recording_writer.h"
#include "support/descriptor.h"

namespace loopglass::sample {

/// The modules of one recording: each build of each file once, however many processes map it.
class ModuleTable {
 public:
  ModuleTable(experiment::RecordingWriter& writer, experiment::ModuleKeeper& keeper,
              Architecture architecture);

  /// `live_pid` is 0 if the process does not run on this machine now.
  experiment::ModuleIndex index_of(const CodeMapped& mapping, std::uint32_t live_pid, std::int64_t unix_ns);
  experiment::ModuleIndex kernel();
  /// Code in plain memory, and addresses at which we know of no code.
  experiment::ModuleIndex anonymous();

  const experiment::Module& operator[](experiment::ModuleIndex index) const { return entries_[index].module; }
  void note_use(experiment::ModuleIndex index);
  /// The files that hold a sample or a caller, and that were mapped with no build id.
  std::vector<std::string> used_without_build_id() const;
  /// Null if the recorded build cannot be read.
  ModuleCode* code_of(experiment::ModuleIndex index);

 private:
  struct Entry {
    experiment::Module module;
    std::string readable_path;  // Where we found it; empty if nowhere.
    Descriptor copy;            // What that path names, if it was read from the process's memory.
    bool had_build_id = false;
    std::uint64_t uses = 0;
    std::optional<std::unique_ptr<ModuleCode>> code;  // Empty until first asked for.
  };

  experiment::ModuleIndex add(const experiment::Module& module);
  experiment::ModuleIndex add_file(const CodeMapped& mapping, std::uint32_t live_pid, std::int64_t unix_ns);
  std::unique_ptr<ModuleCode> open_code(const Entry& entry) const;

  experiment::RecordingWriter& writer_;
  experiment::ModuleKeeper& keeper_;
  Architecture architecture_;
  std::vector<Entry> entries_;
  std::map<std::pair<std::string, std::string>, experiment::ModuleIndex> by_path_and_key_;
  std::optional<experiment::Module> vdso_;
};

}  // namespace loopglass::sample
