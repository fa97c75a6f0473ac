#include "analysis/profile/team.h"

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

std::optional<Oversubscription> find_oversubscription(const Run& run, std::span<const Thread> threads) {
  std::map<std::uint32_t, std::uint32_t> by_host;
  std::map<std::pair<std::uint32_t, std::optional<std::uint32_t>>, std::uint32_t> by_recorder;
  for (const Thread* thread : workers_among(run, threads)) {
    ++by_host[thread->host];
    ++by_recorder[{thread->host, run.header.rank ? thread->rank : std::nullopt}];
  }
  std::optional<Oversubscription> worst;
  const auto consider = [&](Oversubscription found) {
    if (found.cpus == 0 || found.threads <= found.cpus) return;
    if (!worst || std::uint64_t{found.threads} * worst->cpus > std::uint64_t{worst->threads} * found.cpus)
      worst = found;
  };
  for (const auto& [host, count] : by_host) consider({count, run.hosts[host].logical_cpus});
  for (const auto& [recorder, count] : by_recorder) consider({count, run.hosts[recorder.first].allowed_cpus});
  return worst;
}

}  // namespace loopglass::profile
