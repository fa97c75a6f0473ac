#pragma once

#include "machine/calibration.h"
#include "machine/kernels.h"
#include "machine/topology.h"

// The parts of calibrate().
namespace loopglass::machine {

/// The clock, one core's peak, and the costs of instructions.
class CoreTrials {
 public:
  explicit CoreTrials(const HostKernels& kernels);

  void run_for(double seconds);
  void write_to(Calibration& calibration) const;

 private:
  struct Trial {
    Kernel kernel = nullptr;
    std::uint64_t rounds = 1;
    double best_s = 1e9;   // For one operation.
    double cycle_s = 1e9;  // Just after it: wide vectors may slow the clock.
  };
  Trial sized(Kernel kernel);
  double time(const Trial& trial);
  void run(Trial& trial);

  ProbeScratch scratch_;
  const HostKernels& kernels_;
  Trial clock_;
  Trial peak_;
  std::vector<Trial> trials_;  // Two for each probe.
};

/// Memory that the thread which makes it has touched, so that it lies near that thread.
class Buffer {
 public:
  explicit Buffer(std::size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  /// One of `count` places, from its end to its start. A cache holds some pages worse than others, such as
  /// the scattered ones that the system hands out first.
  std::span<std::byte> part(std::size_t bytes, int place, int count) const;

 private:
  std::span<std::byte> bytes_;
};

/// By level, with main memory last: the bytes that each of `threads` threads must use to work in that level.
std::vector<std::size_t> working_sets(const Topology& topology, unsigned threads,
                                      std::uint64_t available_bytes);

double triad_bytes_per_s(const HostKernels& kernels, std::span<std::byte> set, double budget_s);
double read_bytes_per_s(const HostKernels& kernels, std::span<std::byte> set, double budget_s);
double line_walk_ns(std::span<std::byte> set, unsigned line_bytes, double budget_s);
double page_walk_ns(std::span<std::byte> set, unsigned line_bytes, double budget_s);
/// Leaves the set full of zeros, as it must be for a triad.
double latency_ns(std::span<std::byte> set, unsigned line_bytes, double budget_s);

/// The peak and the bandwidths with a thread on each core.
void measure_all_cores(const HostKernels& kernels, const Topology& topology, Calibration& calibration);

}  // namespace loopglass::machine
