#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "machine/cost.h"

// The host's measuring loops. They are in assembly, so no compiler or option changes what they measure.
namespace loopglass::machine {

/// Runs `rounds` times `operations_per_round` operations. `scratch` is a ProbeScratch.
using Kernel = void (*)(std::uint64_t rounds, void* scratch);
inline constexpr unsigned operations_per_round = 48;

struct alignas(64) ProbeScratch {
  ProbeScratch();

  // Ordinary numbers both as doubles and as pairs of floats: dividers are quicker on round ones.
  std::array<std::uint64_t, 8> near_one;   // At offset 0.
  std::array<std::uint64_t, 8> irregular;  // At offset 64.
  std::array<const void*, 8> itself;       // At offset 128: the first points to itself.
  std::array<std::uint64_t, 512> free{};   // At offset 192.
};

struct Probe {
  CostClass of;
  Kernel chained = nullptr;  // Each operation waits for the one before.
  Kernel independent = nullptr;
  double other_cycles = 0;  // What else the chain holds for each operation.
};

/// Sizes are multiples of this.
inline constexpr std::size_t stream_granule_bytes = 4096;

struct HostKernels {
  Kernel clock = nullptr;  // A chain of operations of one cycle.
  Kernel peak = nullptr;
  double peak_flops = 0;  // Of each operation, in double precision.
  /// a = b + s * c, on three arrays of `bytes` each that follow one another.
  void (*triad)(void* arrays, std::size_t bytes) = nullptr;
  void (*read)(void* array, std::size_t bytes) = nullptr;
  std::vector<Probe> probes;
};

/// With the widest vectors that this host can run.
HostKernels host_kernels();

}  // namespace loopglass::machine
