#pragma once

#include <span>
#include <string>
#include <vector>

#include "isa/decoder.h"
#include "machine/cpu.h"

namespace loopglass::quality {

enum class Bottleneck : std::uint8_t { front_end, ports, divider, dependency };

struct PortPressure {
  std::string port;
  double cycles = 0;
};

/// Cycles for one pass, with the data in L1.
struct CycleBounds {
  double front_end = 0;
  double ports = 0;
  double divider = 0;
  double dependency = 0;

  double cycles() const;
  Bottleneck bottleneck() const;
};

struct CycleEstimate {
  CycleBounds bounds;
  std::vector<PortPressure> port_pressure;
  std::vector<LinkAddress> critical_dependency;  // In the order that the value flows.
  bool dependency_through_memory = false;
  // Cycles of the imagined loops that do the same work.
  double cycles_if_no_scalar_integer = 0;
  double cycles_if_fp_vectorized = 0;
  double cycles_if_fully_vectorized = 0;
};

/// `repeats` says that the path's end leads straight to its start, so values are carried round.
CycleEstimate estimate_cycles(std::span<const isa::Instruction* const> path, bool repeats,
                              const machine::Cpu& cpu, const isa::Convention& convention);

}  // namespace loopglass::quality
