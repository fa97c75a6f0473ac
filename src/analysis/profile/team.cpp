#include "analysis/profile/team.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>
#include <vector>

namespace loopglass::profile {
namespace {

/// The long-lived threads with at least half of their mean CPU time.
std::vector<const Thread*> workers_among(const Run& run, std::span<const Thread> threads) {
  std::vector<const Thread*> workers;
  double total_s = 0;
  for (const Thread& thread : threads) {
    if (!is_long_lived(thread, run)) continue;
    workers.push_back(&thread);
    total_s += thread.cpu_time_s;
  }
  const auto count = static_cast<double>(workers.size());
  std::erase_if(workers, [&](const Thread* thread) { return 2 * count * thread->cpu_time_s < total_s; });
  return workers;
}

}  // namespace

bool is_long_lived(const Thread& thread, const Run& run) { return 2 * thread.lifetime_s >= run.wall_time_s; }

std::optional<std::uint32_t> most_at_once(std::span<const Thread* const> threads) {
  double last_start_s = 0;
  double first_end_s = std::numeric_limits<double>::max();
  for (const Thread* thread : threads) {
    last_start_s = std::max(last_start_s, thread->active_from_s);
    first_end_s = std::min(first_end_s, thread->active_to_s);
  }
  if (last_start_s < first_end_s) return threads.size();  // The usual case needs no sorting.

  std::vector<std::pair<double, int>> changes;
  for (const Thread* thread : threads) {
    changes.emplace_back(thread->active_from_s, 1);
    changes.emplace_back(thread->active_to_s, -1);
  }
  std::ranges::sort(changes);
  int active = 0;
  int most = 0;
  for (const auto& [time_s, change] : changes) most = std::max(most, active += change);
  return most > 0 ? std::optional<std::uint32_t>(most) : std::nullopt;
}

std::optional<Oversubscription> find_oversubscription(const Run& run, std::span<const Thread> threads) {
  std::map<std::uint32_t, std::vector<const Thread*>> by_host;
  std::map<std::pair<std::uint32_t, std::optional<std::uint32_t>>, std::vector<const Thread*>> by_recorder;
  for (const Thread* thread : workers_among(run, threads)) {
    by_host[thread->host].push_back(thread);
    by_recorder[{thread->host, run.header.rank ? thread->rank : std::nullopt}].push_back(thread);
  }
  std::optional<Oversubscription> worst;
  const auto consider = [&](std::span<const Thread* const> workers, std::uint32_t cpus) {
    const Oversubscription found{most_at_once(workers).value_or(workers.size()), cpus};
    if (found.cpus == 0 || found.threads <= found.cpus) return;
    if (!worst || std::uint64_t{found.threads} * worst->cpus > std::uint64_t{worst->threads} * found.cpus)
      worst = found;
  };
  for (const auto& [host, workers] : by_host) consider(workers, run.hosts[host].logical_cpus);
  for (const auto& [recorder, workers] : by_recorder)
    consider(workers, run.hosts[recorder.first].allowed_cpus);
  return worst;
}

}  // namespace loopglass::profile
