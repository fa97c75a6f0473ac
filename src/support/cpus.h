#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

// What the kernel tells of this machine's CPUs, which are its hardware threads.
namespace loopglass {

inline constexpr std::string_view system_cpu_folder = "/sys/devices/system/cpu";

/// The CPUs on which a thread may run; 0 is the caller. Empty if the thread is gone.
std::vector<unsigned> allowed_cpus(std::uint32_t tid = 0);
std::vector<unsigned> online_cpus();

/// The first of `cpus` on each physical core.
std::vector<unsigned> one_cpu_per_core(std::span<const unsigned> cpus,
                                       const std::filesystem::path& folder = system_cpu_folder);

struct DataCache {
  unsigned level = 0;
  std::uint64_t size_bytes = 0;  // 0 if unknown.
  std::vector<unsigned> sharing_cpus;
};

/// Nearest first. Empty where the system does not describe them.
std::vector<DataCache> data_caches_of(unsigned cpu, const std::filesystem::path& folder = system_cpu_folder);

}  // namespace loopglass
