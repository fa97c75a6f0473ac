#include "analysis/profile_builder/parallelism.h"

#include <algorithm>
#include <map>

#include "analysis/profile/team.h"
#include "analysis/profile/timing.h"
#include "support/invariant.h"

namespace loopglass::profile {
namespace {

/// A function is serial where the other threads of a process have less than this share of the first's time.
constexpr double serial_leak = 0.05;

/// For each thread, the first thread of its process if that process has several.
std::vector<std::optional<ThreadId>> team_leaders(const std::vector<Thread>& threads) {
  std::map<std::tuple<std::uint32_t, std::optional<std::uint32_t>, std::uint32_t>, std::vector<ThreadId>>
      processes;
  for (ThreadId id = 0; id < threads.size(); ++id)
    processes[{threads[id].host, threads[id].rank, threads[id].pid}].push_back(id);
  std::vector<std::optional<ThreadId>> leaders(threads.size());
  for (const auto& [process, team] : processes) {
    for (const ThreadId id : team) leaders[id] = team.size() > 1 ? std::optional(team.front()) : std::nullopt;
  }
  return leaders;
}

/// Fills in the serial functions, and returns each thread's time in them.
std::vector<double> find_serial_time(const Profile& profile, Parallelism& parallelism) {
  const std::vector<std::optional<ThreadId>> leaders = team_leaders(profile.threads);
  std::vector<double> serial_s(profile.threads.size());
  for (const Function& function : profile.functions) {
    if (is_waiting(function.category) || function.category == Category::system) continue;
    std::map<ThreadId, std::pair<double, double>> leader_and_others_s;
    for (const auto [thread, time_s] : present(function.timing).by_thread) {
      if (!leaders[thread]) continue;
      auto& [leader_s, others_s] = leader_and_others_s[*leaders[thread]];
      (thread == *leaders[thread] ? leader_s : others_s) += time_s;
    }
    // A barely sampled region may have missed the other threads by chance.
    if (function.is_openmp_region() && present(function.timing).samples < 10 * leader_and_others_s.size())
      continue;
    double longest_s = 0;
    for (const auto& [leader, times] : leader_and_others_s) {
      if (times.second >= serial_leak * times.first) continue;
      serial_s[leader] += times.first;
      longest_s = std::max(longest_s, times.first);
    }
    if (longest_s > 0) parallelism.serial_functions.emplace_back(function.id, longest_s);
  }
  std::ranges::stable_sort(parallelism.serial_functions, std::greater(),
                           [](const auto& entry) { return entry.second; });
  parallelism.serial_s = std::ranges::max(serial_s);
  return serial_s;
}

}  // namespace

std::optional<Parallelism> measure_parallelism(const Profile& profile) {
  const Run& run = present(profile.run);
  std::vector<ThreadId> team;
  for (ThreadId id = 0; id < profile.threads.size(); ++id) {
    if (is_long_lived(profile.threads[id], run)) team.push_back(id);
  }
  const bool uses_openmp = std::ranges::any_of(profile.functions, &Function::is_openmp_region);
  if (profile.threads.size() < 2 || (team.size() < 2 && !uses_openmp && run.ranks < 2)) return std::nullopt;

  Parallelism parallelism;
  for (const Thread& thread : profile.threads) {
    parallelism.work_s += thread.work_s();
    parallelism.spinning_s += thread.waiting_s();
    parallelism.off_cpu_s += thread.off_cpu_s();
  }
  const std::vector<double> serial_s = find_serial_time(profile, parallelism);
  std::vector<const Thread*> members(team.size());
  std::ranges::transform(team, members.begin(), [&](ThreadId id) { return &profile.threads[id]; });
  // Threads that wait for their turn gain nothing from equal shares.
  if (team.size() < 2 || most_at_once(members) == 1U) return parallelism;

  const auto shared_work_s = [&](ThreadId id) { return profile.threads[id].work_s() - serial_s[id]; };
  const auto speedup_without = [&](double seconds) {
    return seconds < run.wall_time_s ? std::optional(run.wall_time_s / (run.wall_time_s - seconds))
                                     : std::nullopt;
  };
  double mean_s = 0;
  for (const ThreadId id : team) mean_s += shared_work_s(id) / static_cast<double>(team.size());
  const double max_s = shared_work_s(std::ranges::max(team, {}, shared_work_s));
  const bool is_noise = explained_by_sampling(max_s * run.sampling_hz, mean_s * run.sampling_hz, team.size());
  parallelism.speedup_if_balanced = speedup_without(is_noise ? 0 : max_s - mean_s);

  // The others wait for the thread with the most work, so only its time in a runtime is overhead.
  const Thread& slowest =
      profile.threads[std::ranges::max(team, {}, [&](ThreadId id) { return profile.threads[id].work_s(); })];
  if (run.uses_mpi) parallelism.speedup_if_no_mpi = speedup_without(slowest.category_time_s[Category::mpi]);
  if (uses_openmp) parallelism.speedup_if_no_openmp = speedup_without(slowest.category_time_s[Category::omp]);
  return parallelism;
}

}  // namespace loopglass::profile
