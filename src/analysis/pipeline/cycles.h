#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "code/flow/inductions.h"
#include "code/isa/decoder.h"
#include "machine/cpu.h"

namespace loopglass::pipeline {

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

/// Ways to save time where there are many paths.
struct CycleOptions {
  std::span<const flow::AffineAccess> motions;  // Of the path, if the caller has traced them already.
  bool with_port_pressure = true;
};

/// `repeats` says that the path's end leads straight to its start, so values are carried round.
CycleEstimate estimate_cycles(std::span<const isa::Instruction* const> path, bool repeats,
                              const machine::Cpu& cpu, const isa::Convention& convention,
                              const CycleOptions& options = {});

enum class Vectorize : std::uint8_t {
  no,
  fp_arithmetic,  // A ceiling: everything else keeps its cost.
  everything,     // A ceiling: whatever its strides and edges.
  /// A forecast, for scalar and narrower vector code alike. Strided and indirect elements are still moved one
  /// by one, a reduction keeps one vector accumulator for each that it had, and a recurrence stays serial.
  like_a_compiler,
};

/// An imagined change to a loop. Its parts combine.
struct LoopChange {
  Vectorize vectorize = Vectorize::no;
  unsigned vector_bits = 0;       // 0: the CPU's widest.
  bool unit_strides = false;      // For like_a_compiler: take every strided access to be contiguous.
  unsigned reduction_chains = 1;  // Each reduction is split into this many, and kept in registers.
  std::span<const LinkAddress> multiply_for_divide;  // These divisions become multiplications.
  bool without_spills = false;                       // No load or store of a stack slot.
  bool without_conversions = false;
  bool without_scalar_integer = false;  // But for the closing compare and branch.
  /// As in Observed. A vector that is wider than its access's alignment straddles cache lines.
  const std::map<LinkAddress, unsigned>* alignments_bytes = nullptr;
};

/// Cycles that the changed loop takes for the work of one pass of this path.
CycleBounds cycles_if(const LoopChange& change, std::span<const isa::Instruction* const> path, bool repeats,
                      const machine::Cpu& cpu, const isa::Convention& convention);

}  // namespace loopglass::pipeline
