#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "support/descriptor.h"
#include "support/error.h"

// Making an experiment's folder. The ranks of a job share nothing else: no lock and no daemon.
namespace loopglass::experiment {

/// One process's place in a launched job.
struct JobMember {
  std::uint32_t rank = 0;
  std::optional<std::uint32_t> world_size;
  std::string job_id;      // Empty if the launcher gives none.
  std::string allocation;  // Then the scheduler's job, in which the launcher may run several times.
};

/// The folder belongs to another run. Every rank of a job sees this, unlike the other errors.
class FolderInUse : public Error {
 public:
  using Error::Error;
};

struct NewRecording {
  Descriptor file;      // Empty and this recorder's alone: give it to a RecordingWriter.
  std::string warning;  // If not empty, print it and add it to the recording's notes.
};

/// Creates the experiment, or joins the one that another rank of the same job created. `member` is empty
/// outside a launcher, and `name` is empty without --name. Nothing that exists is overwritten.
/// Throws FolderInUse, or Error if the folder cannot be written.
NewRecording begin_recording(const std::filesystem::path& folder, const std::string& name,
                             const std::optional<JobMember>& member);

/// Whether the folder holds an experiment that this process cannot join. Every rank gets the same answer.
bool holds_another_run(const std::filesystem::path& folder, const std::optional<JobMember>& member);

bool holds_experiment(const std::filesystem::path& folder);

/// Removes the experiment's own files, and the folder if that leaves it empty. Does nothing to a folder that
/// holds no experiment.
void remove_experiment(const std::filesystem::path& folder);

}  // namespace loopglass::experiment
