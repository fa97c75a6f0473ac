#pragma once

#include <vector>

#include "collect/sample/sampler.h"

namespace loopglass::sample {

/// The two rings of one CPU. Stacks are bulky and have their own, so that losing some loses no time and no
/// mapping.
struct RingShape {
  std::size_t main_bytes = 0;
  std::size_t stack_ring_bytes = 0;
  std::size_t stack_bytes = 0;  // What a sample copies.
};

/// How much memory the kernel lets an ordinary user lock for perf events.
struct LockedMemory {
  std::uint64_t shared_bytes = 0;   // For all of the user's processes: perf_event_mlock_kb on each CPU.
  std::uint64_t process_bytes = 0;  // For each process, once that is used up: RLIMIT_MEMLOCK.
  std::size_t page_bytes = 4096;
  std::uint64_t node_bytes = 0;  // All of the machine's memory.
};

LockedMemory locked_memory_limits();

/// The shapes that fit even if every rank on the node takes the same, best first. Empty if none does.
std::vector<RingShape> ring_shapes(const SamplingPlan& plan, const LockedMemory& limits);

}  // namespace loopglass::sample
