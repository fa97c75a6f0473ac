#pragma once

#include <span>
#include <vector>

#include "analysis/pipeline/cycles.h"
#include "analysis/pipeline/longest_chain.h"

namespace loopglass::pipeline {

/// One instruction of a path, with what the cycle model needs to know of its place there.
struct CostedInstruction {
  const isa::Instruction* instruction = nullptr;
  const machine::Cost* cost = nullptr;
  const flow::AffineAccess* motion = nullptr;  // Null if it has no access, or they were not traced.
  bool is_taken_branch = false;
  bool is_fused = false;  // With the branch after it.
  bool closes_loop = false;
  bool in_stack_slot = false;
  bool works_on_data = false;  // Rather than on counters and addresses.

  bool loads() const { return instruction->access && instruction->access->loads; }
  bool stores() const { return instruction->access && instruction->access->stores; }
  bool is_general() const { return instruction->domain == isa::Domain::general; }
  bool stays_in_place() const { return motion != nullptr ? motion->is_fixed() : in_stack_slot; }
  /// The bits that it works on: one element's if it is scalar.
  unsigned data_bits() const;
};

/// A path, ready to be timed as it is or with a LoopChange.
struct CostedPath {
  /// `motions` must outlive it.
  CostedPath(std::span<const isa::Instruction* const> path, bool repeats, const machine::Cpu& cpu,
             const isa::Convention& convention, std::span<const flow::AffineAccess> motions);

  const machine::Cpu& cpu;
  std::vector<CostedInstruction> instructions;
  std::vector<dataflow::Edge> edges;
  double slots = 0;
  double fetch_cycles = 0;  // To bring its bytes to the front end.
  unsigned data_bits = 0;   // Of its widest arithmetic, or else of its widest data.
  bool has_fp_or_simd = false;
};

}  // namespace loopglass::pipeline
