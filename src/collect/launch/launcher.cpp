#include "collect/launch/launcher.h"

#include <algorithm>
#include <array>
#include <limits>

#include "support/text.h"

namespace loopglass::launch {
namespace {

/// The variables of one launcher. Of several sizes the first that is set counts; a job's parts are joined.
struct Family {
  std::string_view rank;
  std::array<std::string_view, 2> world_size;
  std::array<std::string_view, 2> ranks_on_node;
  std::array<std::string_view, 2> job;
};

// mpirun inside a batch job inherits the scheduler's variables, so the MPI launchers come first.
constexpr std::array families = {
    Family{
        "OMPI_COMM_WORLD_RANK", {"OMPI_COMM_WORLD_SIZE"}, {"OMPI_COMM_WORLD_LOCAL_SIZE"}, {"PMIX_NAMESPACE"}},
    Family{"PALS_RANKID", {"PMI_SIZE"}, {"PALS_LOCAL_SIZE", "PMI_LOCAL_SIZE"}, {"PALS_APID"}},
    Family{"PMI_RANK", {"PMI_SIZE"}, {"MPI_LOCALNRANKS"}, {}},
    Family{"PMI_ID", {"PMI_SIZE"}, {"MPI_LOCALNRANKS"}, {}},
    Family{"FLUX_TASK_RANK", {"FLUX_JOB_SIZE"}, {}, {"FLUX_JOB_ID"}},
    Family{"SLURM_PROCID",
           {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"},
           {"SLURM_STEP_TASKS_PER_NODE", "SLURM_TASKS_PER_NODE"},
           {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
    Family{"PMIX_RANK", {}, {}, {"PMIX_NAMESPACE"}},
};

constexpr std::array<std::string_view, 20> launcher_names = {"mpirun",
                                                             "mpiexec",
                                                             "orterun",
                                                             "orted",
                                                             "prterun",
                                                             "prte",
                                                             "prted",
                                                             "prun",
                                                             "oshrun",
                                                             "hydra_pmi_proxy",
                                                             "hydra_bstrap_proxy",
                                                             "pmi_proxy",
                                                             "srun",
                                                             "salloc",
                                                             "slurmstepd",
                                                             "aprun",
                                                             "palsd",
                                                             "flux-shell",
                                                             "jsrun",
                                                             "ibrun"};

std::optional<std::uint32_t> number_in(const Environment& environment, std::string_view name) {
  const auto entry = environment.find(name);
  if (entry == environment.end()) return std::nullopt;
  const auto number = leading_number(entry->second);
  if (!number || *number > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  return static_cast<std::uint32_t>(*number);
}

std::optional<std::uint32_t> first_number(const Environment& environment,
                                          const std::array<std::string_view, 2>& names) {
  const auto first = number_in(environment, names[0]);
  return first ? first : number_in(environment, names[1]);
}

/// A batch script or an interactive shell has SLURM_PROCID=0 too, but no step, or one with a huge number.
bool is_slurm_shell(const Environment& environment) {
  return environment.contains("SLURM_JOB_ID") && number_in(environment, "SLURM_PROCID") == 0U &&
         !number_in(environment, "SLURM_STEP_ID");
}

std::optional<JobPlace> place_in(const Family& family, const Environment& environment) {
  const auto rank = number_in(environment, family.rank);
  if (!rank || (family.rank == "SLURM_PROCID" && is_slurm_shell(environment))) return std::nullopt;
  JobPlace place{*rank, first_number(environment, family.world_size),
                 first_number(environment, family.ranks_on_node)};
  for (const std::string_view name : family.job) {
    const auto entry = environment.find(name);
    if (entry != environment.end()) place.job += (place.job.empty() ? "" : ".") + entry->second;
  }
  return place;
}

}  // namespace

std::optional<JobPlace> find_job_place(const Environment& environment) {
  // Hydra counts the ranks of its node. Without that count, PMI's variables come from a scheduler.
  const bool from_hydra = environment.contains("MPI_LOCALNRANKS");
  std::optional<JobPlace> bare_pmi;
  for (const Family& family : families) {
    std::optional<JobPlace> place = place_in(family, environment);
    if (!place) continue;
    if (family.rank.starts_with("PMI_") && !from_hydra) {
      bare_pmi = place;
    } else if (!bare_pmi || (bare_pmi->rank == place->rank && bare_pmi->world_size == place->world_size)) {
      return place;
    }
  }
  return bare_pmi;
}

bool is_launcher(std::string_view program_name) {
  // Distributions add a suffix: mpiexec.hydra, mpirun.openmpi.
  return std::ranges::find(launcher_names, program_name.substr(0, program_name.find('.'))) !=
         launcher_names.end();
}

}  // namespace loopglass::launch
