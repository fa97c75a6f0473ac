#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "machine/cache_hierarchy.h"
#include "support/cpus.h"

namespace loopglass::machine {

struct Topology {
  std::vector<unsigned> cores;  // One hardware thread of each core that may be used.
  std::vector<Cache> caches;    // The data caches of the first, nearest first, as these cores share them.
};

/// Where the system does not describe its caches, it is given small, common ones.
Topology read_topology(std::span<const unsigned> cpus,
                       const std::filesystem::path& folder = system_cpu_folder);

/// What can be allocated without swapping or passing the control group's limit.
std::uint64_t available_memory_bytes();

}  // namespace loopglass::machine
