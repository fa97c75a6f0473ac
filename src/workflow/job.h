#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collect/launch/command.h"
#include "workflow/record.h"

namespace loopglass::workflow {

/// A program to record from outside. Its launcher starts a recorder for each rank, so it may span nodes.
struct Job {
  RecordRequest record;               // Its folder must be given.
  std::vector<std::string> launcher;  // The words before each rank's command. Empty: one process.
  launch::Environment variables;      // For the launcher and the ranks, beside ours.
  std::filesystem::path run_folder;   // Empty: our working directory.
};

/// Throws Error for an impossible option or folder, and ProgramError if the program or the launcher is
/// missing.
void check_job(const Job& job);

/// The commands that run `loopglass record` and `loopglass count` on the job. Give them to `run_command`.
launch::Command recording_command(const Job& job);
launch::Command counting_command(const Job& job);

}  // namespace loopglass::workflow
