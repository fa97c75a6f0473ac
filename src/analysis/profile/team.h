#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "analysis/profile/profile.h"

// Which of a run's threads worked side by side.
namespace loopglass::profile {

/// Whether it lives through at least half of the run. The others come and go, so they have no place in a
/// balance.
bool is_long_lived(const Thread& thread, const Run& run);

/// The most of these threads that were active at one time. Empty if all were too brief to tell.
std::optional<std::uint32_t> most_at_once(std::span<const Thread* const> threads);

/// Threads that had to take turns on fewer CPUs.
struct Oversubscription {
  std::uint32_t threads = 0;
  std::uint32_t cpus = 0;
};

/// The most crowded host, or rank that its launcher confined. It counts the long-lived threads that work, so
/// not one that only starts the others.
std::optional<Oversubscription> find_oversubscription(const Run& run, std::span<const Thread> threads);

}  // namespace loopglass::profile
