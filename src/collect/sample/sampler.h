#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

#include "collect/sample/observation.h"

namespace loopglass::sample {

/// The clock of every Observation that a live sampler gives: CLOCK_MONOTONIC.
inline std::uint64_t monotonic_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::int64_t unix_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

struct SamplingPlan {
  unsigned hz = 1000;
  bool all_call_paths = false;
  std::vector<unsigned> cpus;  // Those that the program may use.
  unsigned ranks_on_node = 1;  // Recorders that share this machine's memory.

  std::uint64_t period_ns() const { return 1'000'000'000 / hz; }
  /// One sample in this many carries a stack, when they come at the given rate. By default that makes 125
  /// call paths a second, which name a hot loop's callers within the first second and cost next to nothing.
  unsigned samples_per_stack(unsigned real_hz) const {
    return all_call_paths ? 1 : std::max(1U, real_hz / 125);
  }
};

class Sampler {
 public:
  using Sink = std::function<void(const Observation&)>;

  virtual ~Sampler() = default;

  /// Hands over, in time order, all that happened before the call.
  virtual void drain(const Sink& sink) = 0;
  /// How long its buffers can safely be left.
  virtual std::chrono::milliseconds drain_interval() const = 0;
  /// Becomes readable if they fill sooner; -1 if it cannot tell.
  virtual int wake_fd() const = 0;
  /// Whether time in the kernel gives samples.
  virtual bool sees_kernel() const = 0;
};

}  // namespace loopglass::sample
