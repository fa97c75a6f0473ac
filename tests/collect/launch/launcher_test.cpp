#include "collect/launch/launcher.h"

#include <gmock/gmock.h>

namespace loopglass::launch {
namespace {

const Environment batch_script = {{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "64"}, {"SLURM_JOB_ID", "9"}};

Environment with(Environment base, const Environment& more) {
  for (const auto& [name, value] : more) base[name] = value;
  return base;
}

TEST(JobPlace, ComesFromEachLaunchersVariables) {
  const std::vector<std::pair<Environment, JobPlace>> cases = {
      {{{"OMPI_COMM_WORLD_RANK", "3"},
        {"OMPI_COMM_WORLD_SIZE", "8"},
        {"OMPI_COMM_WORLD_LOCAL_SIZE", "4"},
        {"PMIX_NAMESPACE", "n"}},
       {3, 8, 4, "n"}},
      {{{"PMI_RANK", "1"}, {"PMI_SIZE", "6"}, {"MPI_LOCALNRANKS", "2"}}, {1, 6, 2, ""}},
      {{{"PMI_RANK", "1"}, {"PMI_SIZE", "6"}}, {1, 6, {}, ""}},
      {{{"PALS_RANKID", "7"}, {"PALS_APID", "a-b"}}, {7, {}, {}, "a-b"}},
      {{{"ALPS_APP_PE", "4"}, {"ALPS_APP_ID", "77"}}, {4, {}, {}, "77"}},
      {{{"FLUX_TASK_RANK", "2"}, {"FLUX_JOB_SIZE", "5"}, {"FLUX_JOB_ID", "ƒ2x"}}, {2, 5, {}, "ƒ2x"}},
      {with(batch_script,
            {{"SLURM_STEP_ID", "2"}, {"SLURM_STEP_NUM_TASKS", "16"}, {"SLURM_STEP_TASKS_PER_NODE", "8(x2)"}}),
       {0, 16, 8, "9.2"}},
  };
  for (const auto& [environment, place] : cases)
    EXPECT_EQ(find_job_place(environment), place) << environment.begin()->first;
}

TEST(JobPlace, IsAbsentInABatchScriptAndAnInteractiveShell) {
  EXPECT_FALSE(find_job_place({}));
  EXPECT_FALSE(find_job_place(batch_script));
  EXPECT_FALSE(find_job_place(with(batch_script, {{"SLURM_STEP_ID", "4294967290"}})));
  EXPECT_FALSE(find_job_place(with(batch_script, {{"SLURM_STEP_ID", "0"}, {"SLURM_PTY_PORT", "40000"}})));
  EXPECT_FALSE(find_job_place({{"OMPI_COMM_WORLD_RANK", "many"}}));
}

TEST(JobPlace, IsMpirunsAndNotThatOfTheStepThatRunsItsDaemon) {
  const Environment daemon =
      with(batch_script, {{"SLURM_STEP_ID", "0"}, {"SLURM_PROCID", "1"}, {"SLURM_STEP_NUM_TASKS", "2"}});
  EXPECT_EQ(find_job_place(with(daemon, {{"OMPI_COMM_WORLD_RANK", "40"}, {"OMPI_COMM_WORLD_SIZE", "64"}})),
            (JobPlace{40, 64, {}, "", "9"}));
  EXPECT_EQ(find_job_place(with(daemon, {{"PMI_RANK", "40"}, {"PMI_SIZE", "64"}, {"MPI_LOCALNRANKS", "32"}})),
            (JobPlace{40, 64, 32, "", "9"}));
}

TEST(JobPlace, KeepsTheSchedulersJobWhenItAlsoSetsPmiVariables) {
  const Environment rank = with(
      batch_script, {{"SLURM_STEP_ID", "1"}, {"SLURM_PROCID", "5"}, {"PMI_RANK", "5"}, {"PMI_SIZE", "64"}});
  EXPECT_EQ(find_job_place(rank), (JobPlace{5, 64, {}, "9.1"}));
}

TEST(JobPlace, IsHydrasThoughSlurmsPluginSetsTheVariablesOfPals) {
  EXPECT_EQ(
      find_job_place({{"PALS_RANKID", "0"}, {"PMI_RANK", "1"}, {"PMI_SIZE", "2"}, {"MPI_LOCALNRANKS", "2"}}),
      (JobPlace{1, 2, 2}));
}

TEST(JobPlace, HasThisNodesShareOfAnUnevenLayout) {
  const Environment step =
      with(batch_script, {{"SLURM_STEP_ID", "0"}, {"SLURM_STEP_TASKS_PER_NODE", "1,128(x3),7"}});
  for (const auto& [node, ranks] :
       {std::pair("0", 1U), {"1", 128U}, {"3", 128U}, {"4", 7U}, {"unknown", 128U}})
    EXPECT_EQ(find_job_place(with(step, {{"SLURM_NODEID", node}})).value().ranks_on_node, ranks) << node;
}

TEST(JobPlace, IsAnotherJobsAfterARequeue) {
  EXPECT_EQ(
      find_job_place(with(batch_script, {{"SLURM_STEP_ID", "0"}, {"SLURM_RESTART_COUNT", "2"}})).value().job,
      "9.0-restart2");
}

TEST(Launchers, AreKnownWithADistributionsSuffix) {
  EXPECT_TRUE(is_launcher("mpiexec.hydra"));
  EXPECT_TRUE(is_launcher("orted"));
  EXPECT_FALSE(is_launcher("mpirunner"));
}

}  // namespace
}  // namespace loopglass::launch
