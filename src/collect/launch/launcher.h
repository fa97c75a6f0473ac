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
  std::string job;  // The same in every rank of one job. Empty if the launcher names none.

  friend bool operator==(const JobPlace&, const JobPlace&) = default;
};

/// Empty unless a launcher (Open MPI, MPICH, Intel MPI, PALS, Flux, Slurm) started the process as a rank.
std::optional<JobPlace> find_job_place(const Environment& environment);

inline std::optional<experiment::JobMember> member_at(const std::optional<JobPlace>& place) {
  return place ? std::optional(experiment::JobMember{place->rank, place->world_size, place->job})
               : std::nullopt;
}

/// Whether a program of this file name is a launcher or one of its daemons.
bool is_launcher(std::string_view program_name);

}  // namespace loopglass::launch
