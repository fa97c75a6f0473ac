#include "collect/launch/slurm.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/text.h"

namespace loopglass::launch::slurm {
namespace {

/// `srun --pty bash` is an ordinary step, and the steps that are started from it inherit its variables. But
/// only its own task has a terminal, and a shell there gives each command a process group of its own.
bool is_under_terminal_task(const Environment& environment) {
  if (!environment.contains("SLURM_PTY_PORT")) return false;
  const std::optional<std::uint32_t> task = number_in(environment, "SLURM_TASK_PID");
  if (!task) return true;
  std::error_code ignored;
  const std::string input = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/0", *task), ignored);
  return input.starts_with("/dev/pts/") && ::getpgid(static_cast<pid_t>(*task)) != ::getpgrp();
}

}  // namespace

bool is_shell(const Environment& environment) {
  // The script and salloc's shell have no step, or one with a huge number.
  return environment.contains("SLURM_JOB_ID") && number_in(environment, "SLURM_PROCID") == 0U &&
         (!number_in(environment, "SLURM_STEP_ID") || is_under_terminal_task(environment));
}

std::optional<std::uint32_t> ranks_on_node(const Environment& environment) {
  std::string_view layout = value_in(environment, "SLURM_STEP_TASKS_PER_NODE");
  if (layout.empty()) layout = value_in(environment, "SLURM_TASKS_PER_NODE");
  const std::optional<std::uint32_t> node = number_in(environment, "SLURM_NODEID");
  std::optional<std::uint32_t> most;
  std::uint64_t nodes = 0;
  for (const std::string_view group : split(layout, ',')) {
    const std::optional<std::uint64_t> ranks = leading_number(group);
    if (!ranks) break;
    const std::size_t times = group.find('x');
    nodes += times == std::string_view::npos ? 1 : leading_number(group.substr(times + 1)).value_or(1);
    if (node && *node < nodes) return static_cast<std::uint32_t>(*ranks);
    most = std::max(most.value_or(0), static_cast<std::uint32_t>(*ranks));
  }
  return most;
}

std::uint32_t restart_count(const Environment& environment) {
  return number_in(environment, "SLURM_RESTART_COUNT").value_or(0);
}

}  // namespace loopglass::launch::slurm
