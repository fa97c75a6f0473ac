#pragma once

#include <cstdint>
#include <optional>
#include <vector>

// What /proc tells about live processes. Any of them may have ended by the time that we ask.
namespace loopglass::record {

struct CpuTimes {
  std::uint64_t user_ns = 0;
  std::uint64_t system_ns = 0;

  std::uint64_t total_ns() const { return user_ns + system_ns; }
};

/// Children, their children, and so on.
std::vector<std::uint32_t> descendants_of(std::uint32_t pid);

/// Of all its threads, and of the children that it has waited for. Counted in clock ticks.
std::optional<CpuTimes> process_cpu_times(std::uint32_t pid);

}  // namespace loopglass::record
