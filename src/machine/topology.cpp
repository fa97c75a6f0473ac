#include "machine/topology.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "support/files.h"

namespace loopglass::machine {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kib = 1024;

std::string text_in(const fs::path& file) { return try_read_file(file).value_or(""); }

/// The number that the text starts with; 0 if there is none.
std::uint64_t number_in(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

/// Whether a list such as "0-3,8" holds `cpu`.
bool lists(const std::string& list, unsigned cpu) {
  std::istringstream ranges(list);
  for (std::string range; std::getline(ranges, range, ',');)
    if (number_in(range) <= cpu && cpu <= number_in(range.substr(range.find('-') + 1))) return true;
  return false;
}

std::vector<Cache> caches_of(std::span<const unsigned> cores, const fs::path& folder) {
  std::vector<Cache> caches;
  for (unsigned index = 0;; ++index) {
    const fs::path cache = folder / fmt::format("cpu{}/cache/index{}", cores.front(), index);
    const std::string type = text_in(cache / "type");
    if (type.empty()) return caches;
    const std::uint64_t size_bytes = kib * number_in(text_in(cache / "size"));
    const std::uint64_t nearer_bytes = caches.empty() ? 0 : caches.back().size_bytes;
    if (type.starts_with("Instruction") || size_bytes <= nearer_bytes) continue;
    const std::string sharers = text_in(cache / "shared_cpu_list");
    const auto sharing = std::ranges::count_if(cores, [&](unsigned core) { return lists(sharers, core); });
    caches.push_back({static_cast<unsigned>(number_in(text_in(cache / "level"))), size_bytes,
                      std::max(1U, static_cast<unsigned>(sharing))});
  }
}

}  // namespace

std::vector<unsigned> allowed_cpus() {
  std::vector<cpu_set_t> sets(16);  // Room for 16,384.
  const std::size_t bytes = sets.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, sets.data()) != 0) return {0};
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < 8 * bytes; ++cpu)
    if (CPU_ISSET_S(cpu, bytes, sets.data())) cpus.push_back(cpu);
  return cpus;
}

Topology read_topology(std::span<const unsigned> cpus, const fs::path& folder) {
  Topology topology;
  std::set<std::string> seen;
  for (const unsigned cpu : cpus) {
    const std::string siblings = text_in(folder / fmt::format("cpu{}/topology/thread_siblings_list", cpu));
    if (siblings.empty() || seen.insert(siblings).second) topology.cores.push_back(cpu);
  }
  if (!topology.cores.empty()) topology.caches = caches_of(topology.cores, folder);
  if (topology.caches.empty()) topology.caches = {{1, 32 * kib}, {2, 512 * kib}};
  return topology;
}

std::uint64_t available_memory_bytes() {
  const std::string meminfo = text_in("/proc/meminfo");
  constexpr std::string_view key = "MemAvailable:";
  const std::size_t found = meminfo.find(key);
  std::uint64_t bytes =
      found == std::string::npos ? kib * kib * kib : kib * number_in(meminfo.substr(found + key.size()));
  const auto limit_to = [&](const fs::path& file) {
    if (const std::uint64_t limit = number_in(text_in(file)); limit != 0) bytes = std::min(bytes, limit);
  };
  limit_to("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  // A batch system sets its limit on a group above the job's own.
  const std::string groups = text_in("/proc/self/cgroup");
  const std::size_t unified = groups.find("0::/");
  fs::path group = "/sys/fs/cgroup";
  limit_to(group / "memory.max");
  if (unified == std::string::npos) return bytes;
  for (const fs::path& part : fs::path(groups.substr(unified + 4, groups.find('\n', unified) - unified - 4)))
    limit_to((group /= part) / "memory.max");
  return bytes;
}

}  // namespace loopglass::machine
