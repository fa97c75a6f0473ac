#include "collect/sample/unreached_programs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "collect/agent/timer/channel.h"
#include "collect/launch/environment.h"
#include "collect/launch/proc.h"
#include "collect/sample/process_maps.h"

namespace loopglass::sample {
namespace {

// With less, it may still be starting, and is not worth a warning.
constexpr std::uint64_t least_cpu_ns = 100'000'000;
constexpr std::size_t most_warnings = 5;

/// The kernel shows a System V segment's id as its inode.
bool lacks_segment(std::uint32_t pid, int segment_id) {
  const std::vector<CodeMapped> mappings = mappings_of(pid, 'r');
  return !mappings.empty() && std::ranges::none_of(mappings, [&](const CodeMapped& mapping) {
    return mapping.path.starts_with("/SYSV") && mapping.inode == static_cast<std::uint64_t>(segment_id);
  });
}

std::string_view cause_in(std::uint32_t pid) {
  const launch::Environment environment = launch::environment_of(pid).value_or(launch::Environment());
  if (!environment.contains(agent::timer::channel_variable) || !environment.contains("LD_PRELOAD"))
    return "it was started without the environment that loads the timer. Pass LD_PRELOAD and LOOPGLASS_TIMER "
           "on";
  return "the timer could not be loaded into it. It needs a dynamically linked 64-bit program that is not "
         "set-uid, and that shares our files and System V memory";
}

}  // namespace

void UnreachedPrograms::look(int segment_id) {
  for (const std::uint32_t pid : launch::descendants_of(::getpid())) {
    std::error_code error;
    const std::filesystem::path executable =
        std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), error);
    if (error || judged_[pid] == executable.native()) continue;
    if (launch::thread_cpu_times(pid, pid).value_or(launch::CpuTimes{}).total_ns() < least_cpu_ns) continue;
    judged_[pid] = executable;
    if (warnings_.size() < most_warnings && lacks_segment(pid, segment_id))
      warnings_.insert(fmt::format("{} has no samples: {}.", executable.filename().string(), cause_in(pid)));
  }
}

}  // namespace loopglass::sample
