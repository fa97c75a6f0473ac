#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/dataflow/dependences.h"
#include "analysis/dataflow/streams.h"
#include "analysis/observed/observed.h"
#include "analysis/pipeline/cycles.h"
#include "code/flow/function_flow.h"

namespace loopglass::quality {

/// Instructions an iteration. One may be of several kinds.
struct InstructionMix {
  double loads = 0;
  double stores = 0;
  double fp_arithmetic = 0;
  double vector_integer = 0;
  double scalar_integer = 0;
  double divisions = 0;  // FP and integer, with square roots.
  double conversions = 0;
  double shuffles = 0;
  double gathers = 0;  // With scatters.
  double masked = 0;
  double x87 = 0;
  double branches = 0;  // Conditional and indirect, with the one that closes the loop.
  double calls = 0;
  double spills = 0;  // Stores to the stack frame.
  double reloads = 0;
};

/// FLOP an iteration, by kind and then by precision.
struct FlopMix {
  double add = 0;
  double multiply = 0;
  double fused = 0;
  double divide = 0;
  double square_root = 0;
  double single_precision = 0;
  double double_precision = 0;
};

enum class Weighting : std::uint8_t { all_paths, samples, counts };

/// The figures of one iteration of a loop's own blocks, or of one call of a function's code outside loops.
struct Quality {
  Weighting weighting = Weighting::all_paths;
  double paths = 0;
  double instructions = 0;
  double flops = 0;
  double bytes_loaded = 0;
  double bytes_stored = 0;
  double cycles = 0;
  pipeline::Bottleneck bottleneck = pipeline::Bottleneck::front_end;
  std::optional<double> vectorization_ratio_pct;  // Empty with no candidate instruction.
  std::optional<double> vector_length_use_pct;
  std::optional<double> fp_vectorization_ratio_pct;
  std::optional<double> integer_vectorization_ratio_pct;
  double speedup_if_no_scalar_integer = 1;
  double speedup_if_fp_vectorized = 1;
  double speedup_if_fully_vectorized = 1;
  dataflow::StrideCounts strides;
  std::optional<double> array_access_efficiency_pct;
  InstructionMix mix;
  FlopMix flop_mix;
  std::optional<dataflow::Dependences> dependences;  // Of innermost loops and loops that ran.
  std::optional<double> elements_per_iteration;      // Iterations of the source loop: lanes times unrolling.
  std::optional<double> unroll_factor;
  bool partial = false;            // It has instructions that could not be interpreted.
  std::vector<std::string> notes;  // Sentences: calls, masked lanes, instructions that the CPU lacks.

  // Of the path that weighs most.
  std::vector<flow::BlockId> main_path;
  std::vector<dataflow::Stream> streams;
  pipeline::CycleEstimate estimate;
  unsigned vector_bits = 0;  // As dataflow::vector_bits_of() gives it.

  bool is_vectorized() const { return vector_bits > 0; }
};

struct LoopAssessment {
  Quality quality;
  std::optional<observed::Observed> observed;  // Empty without a run.
};

LoopAssessment assess_loop(const observed::Subject& subject, flow::LoopId loop);
Quality assess_outside_loops(const observed::Subject& subject);

}  // namespace loopglass::quality
