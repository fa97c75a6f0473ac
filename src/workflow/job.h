#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collect/launch/command.h"
#include "workflow/input.h"
#include "workflow/record.h"

namespace loopglass::workflow {

/// A program to record from outside. Its launcher starts a recorder for each rank, so it may span nodes.
struct Job {
  RecordRequest record;               // Its folder must be given.
  std::vector<std::string> launcher;  // The words before each rank's command. Empty: one process.
  /// For the launcher and the ranks, beside ours. One with no value is removed.
  std::map<std::string, std::optional<std::string>> variables;
  std::filesystem::path run_folder;  // Empty: our working directory.
  /// If given, the text of a script that runs all this where it says <run_command>, and the shell command
  /// that submits it as <batch_script>.
  std::string batch_script;
  std::string batch_command;
  bool count = false;  // Whether run_job() makes a counting run too.
};

/// Throws Error for an impossible option or folder, and ProgramError if the program or the launcher is
/// missing.
void check_job(const Job& job);

/// The commands that run `loopglass record` and `loopglass count` on the job. Give them to `run_command`.
launch::Command recording_command(const Job& job);
launch::Command counting_command(const Job& job);

/// Records the job, and counts it if that is wanted and safe. The result is that of the first run.
launch::Completed run_job(const Job& job, const InputMark& input);

}  // namespace loopglass::workflow
