#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "flow/function_flow.h"
#include "quality/cycles.h"
#include "support/register_state.h"

namespace loopglass::quality {

enum class Stride : std::uint8_t { zero, one, n, unknown, indirect };

/// Accesses that share base, index and scale: one array, as the loop sees it.
struct Stream {
  std::string address;  // "(%rsi,%rax,8)"
  Stride stride = Stride::unknown;
  std::optional<std::int64_t> step_bytes;  // Each iteration. Empty when neither code nor run tells.
  bool step_is_observed = false;
  std::uint32_t used_bytes = 0;  // Distinct bytes accessed in an iteration.
  std::uint32_t element_bytes = 0;
  bool loads = false;
  bool stores = false;
  std::vector<LinkAddress> accesses;
};

/// Streams of each kind: means over paths, so not always whole.
struct StrideCounts {
  double zero = 0;
  double one = 0;
  double n = 0;
  double unknown = 0;
  double indirect = 0;
};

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

/// What one iteration hands to the next, beside its counters and pointers.
enum class Carried : std::uint8_t {
  nothing,
  integer_reduction,   // A sum, product, minimum or maximum that may be taken in any order.
  floating_reduction,  // The same, but another order rounds differently.
  recurrence,          // Each iteration needs the result of an earlier one.
};

/// Where a loop's values come from.
struct Dependences {
  Carried carried = Carried::nothing;         // The worst of any path.
  std::set<LinkAddress> invariant_divisions;  // By a divisor that the loop does not change.
  double data_branches = 0;                   // An iteration, that depend on loaded data.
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
  Bottleneck bottleneck = Bottleneck::front_end;
  std::optional<double> vectorization_ratio_pct;  // Empty with no candidate instruction.
  std::optional<double> vector_length_use_pct;
  std::optional<double> fp_vectorization_ratio_pct;
  std::optional<double> integer_vectorization_ratio_pct;
  double speedup_if_no_scalar_integer = 1;
  double speedup_if_fp_vectorized = 1;
  double speedup_if_fully_vectorized = 1;
  StrideCounts strides;
  std::optional<double> array_access_efficiency_pct;
  InstructionMix mix;
  FlopMix flop_mix;
  std::optional<Dependences> dependences;        // Of innermost loops and loops that ran; never of x87 code.
  std::optional<double> elements_per_iteration;  // Iterations of the source loop: lanes times unrolling.
  std::optional<double> unroll_factor;
  bool partial = false;            // It has instructions that could not be interpreted.
  std::vector<std::string> notes;  // Sentences: calls, masked lanes, instructions that the CPU lacks.

  // Of the path that weighs most.
  std::vector<flow::BlockId> main_path;
  std::vector<Stream> streams;
  CycleEstimate estimate;
};

/// Estimates from the sampled registers.
struct Observed {
  std::vector<std::int64_t> strides_bytes;  // One a moving stream whose step is known.
  std::optional<double> trip_count;
  bool trip_count_is_exact = false;  // It was counted, or several snapshots all gave it.
  std::optional<double> cache_line_use_pct;
  std::optional<std::uint64_t> footprint_bytes;  // Of one thread, over all the loop's entries.
  bool footprint_is_partial = false;  // Some stream's addresses are unknown, so it is a lower bound.
  std::vector<std::optional<std::uint64_t>> stream_footprints_bytes;  // By stream; two may share an array.
  std::map<LinkAddress, unsigned> alignments_bytes;  // Of the first address of each contiguous access.
  std::uint32_t snapshots = 0;
};

struct Snapshot {
  LinkAddress address;       // Of the instruction that was about to run.
  std::uint32_t thread = 0;  // Unique among all processes.
  const RegisterState* state = nullptr;
};

/// What a run showed of one function. All empty without a run.
struct Evidence {
  std::span<const double> block_samples;  // By block.
  std::span<const std::uint64_t> block_counts;
  std::span<const Snapshot> snapshots;
};

struct Subject {
  const flow::FunctionFlow& flow;
  const isa::Decoder& decoder;
  const machine::Cpu& cpu;
  Evidence evidence;
};

struct LoopAssessment {
  Quality quality;
  std::optional<Observed> observed;  // Empty without a run.
};

LoopAssessment assess_loop(const Subject& subject, flow::LoopId loop);
Quality assess_outside_loops(const Subject& subject);

}  // namespace loopglass::quality
