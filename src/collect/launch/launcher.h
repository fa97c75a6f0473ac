#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "collect/launch/environment.h"
#include "experiment/folder.h"

namespace loopglass::launch {

/// A process's place in a parallel job.
struct JobPlace {
  std::uint32_t rank = 0;
  std::optional<std::uint32_t> world_size;
  std::optional<std::uint32_t> ranks_on_node;
  std::string job;         // The same in every rank of one job. Empty if the launcher names none.
  std::string allocation;  // Then the scheduler's job around it, if there is one.

  friend bool operator==(const JobPlace&, const JobPlace&) = default;
};

/// Empty unless a launcher (Open MPI, MPICH, Intel MPI, PALS, Flux, Slurm) started the process as a rank.
/// Where one launcher runs inside another, it is the inner one's place. The process is this one, or one under
/// it.
std::optional<JobPlace> find_job_place(const Environment& environment);

inline std::optional<experiment::JobMember> member_at(const std::optional<JobPlace>& place) {
  return place ? std::optional(
                     experiment::JobMember{place->rank, place->world_size, place->job, place->allocation})
               : std::nullopt;
}

/// For a rank that will not start its program. MPICH's and Intel MPI's launcher would let the other ranks
/// wait for it for ever, so it is asked to end the job.
void abort_job(int exit_status);

/// Whether a program of this file name is a launcher or one of its daemons.
bool is_launcher(std::string_view program_name);

}  // namespace loopglass::launch
