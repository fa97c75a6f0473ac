#include "support/cpus.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <set>

#include "support/files.h"
#include "support/text.h"

namespace loopglass {
namespace {

namespace fs = std::filesystem;

std::string text_in(const fs::path& file) { return try_read_file(file).value_or(""); }

/// From a list such as "0-3,8".
std::vector<unsigned> cpus_listed_in(const fs::path& file) {
  const std::string list = text_in(file);
  std::vector<unsigned> cpus;
  for (const std::string_view range : split(list, ',')) {
    const auto ends = split(range, '-');
    const auto first = leading_number(ends.front());
    const auto last = leading_number(ends.back());
    if (!first || !last) continue;
    for (auto cpu = *first; cpu <= *last; ++cpu) cpus.push_back(static_cast<unsigned>(cpu));
  }
  return cpus;
}

}  // namespace

std::vector<unsigned> allowed_cpus(std::uint32_t tid) {
  std::array<cpu_set_t, 8> mask{};  // One cpu_set_t holds only 1,024 CPUs; the kernel knows up to 8,192.
  if (::sched_getaffinity(static_cast<pid_t>(tid), sizeof mask, mask.data()) != 0) return {};
  const std::size_t count = CPU_COUNT_S(sizeof mask, mask.data());
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<unsigned> online_cpus() {
  std::vector<unsigned> cpus = cpus_listed_in(fs::path(system_cpu_folder) / "online");
  // Containers can show a list that is not the kernel's.
  for (const unsigned cpu : allowed_cpus()) {
    if (std::ranges::find(cpus, cpu) == cpus.end()) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<unsigned> one_cpu_per_core(std::span<const unsigned> cpus, const fs::path& folder) {
  std::vector<unsigned> chosen;
  std::set<std::string> seen;
  for (const unsigned cpu : cpus) {
    const std::string siblings = text_in(folder / fmt::format("cpu{}/topology/thread_siblings_list", cpu));
    if (siblings.empty() || seen.insert(siblings).second) chosen.push_back(cpu);
  }
  return chosen;
}

std::vector<DataCache> data_caches_of(unsigned cpu, const fs::path& folder) {
  std::vector<DataCache> caches;
  for (unsigned index = 0;; ++index) {
    const fs::path cache = folder / fmt::format("cpu{}/cache/index{}", cpu, index);
    const std::string type = text_in(cache / "type");
    if (type.empty()) return caches;
    if (type.starts_with("Instruction")) continue;
    caches.push_back({.level = static_cast<unsigned>(leading_number(text_in(cache / "level")).value_or(0)),
                      .size_bytes = 1024 * leading_number(text_in(cache / "size")).value_or(0),
                      .sharing_cpus = cpus_listed_in(cache / "shared_cpu_list")});
  }
}

}  // namespace loopglass
