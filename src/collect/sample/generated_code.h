#pragma once

#include <map>
#include <unordered_map>

#include "collect/sample/task_table.h"

namespace loopglass::sample {

/// The places in code that has no file. A program that generates code can name it in /tmp/perf-PID.map, with
/// a line "START SIZE NAME" for each function. Some write that only as they end, so names are looked up last.
class GeneratedCode {
 public:
  explicit GeneratedCode(experiment::RecordingWriter& writer) : writer_(writer) {}

  experiment::LocationIndex location_of(const ProcessState& process, RuntimeAddress address,
                                        experiment::ModuleIndex anonymous);
  /// Ignores a map that is older than the run, which an earlier process with that id left.
  void name_locations(std::int64_t run_began_unix_ns);

 private:
  struct Places {
    std::uint32_t pid = 0;
    std::map<RuntimeAddress, experiment::LocationIndex> locations;
  };

  experiment::RecordingWriter& writer_;
  std::unordered_map<experiment::ProcessIndex, Places> by_process_;
  std::uint64_t last_offset_ = 0;  // They are numbered, since processes may have other code at one address.
};

}  // namespace loopglass::sample
