#include <algorithm>
#include <cstdlib>

#include "advice/rules/rules.h"
#include "advice/rules/vectorizing.h"

namespace loopglass::advice {
namespace {

/// Compilers shuffle up to this many interleaved fields into vectors, and unroll this far.
constexpr double most_interleaved_fields = 4;
constexpr double most_unrolling = 2;

/// Whether it works on many fields of each record, which no compiler turns into vectors with a gain.
bool steps_over_records(const quality::Quality& quality) {
  const double elements = std::min(quality.elements_per_iteration.value_or(1), most_unrolling);
  double in_records = 0;
  double moving = 0;
  for (const dataflow::Stream& stream : quality.streams) {
    if (!stream.step_bytes || *stream.step_bytes == 0) continue;
    const auto accesses = static_cast<double>(stream.accesses.size());
    moving += accesses;
    const double fields =
        static_cast<double>(std::abs(*stream.step_bytes)) / (elements * std::max(1U, stream.element_bytes));
    if (fields > most_interleaved_fields && accesses > elements) in_records += accesses;
  }
  return in_records > moving / 2;
}

/// C and C++ compilers test each stored array against the others for aliasing before a vector loop, and give
/// up past ten tests.
bool needs_too_many_overlap_tests(const Facts& facts) {
  constexpr int most_tests = 10;
  int stored = 0;
  int only_loaded = 0;
  for (const dataflow::Stream& stream : facts.quality().streams) {
    if (stream.stride != dataflow::Stride::zero) ++(stream.stores ? stored : only_loaded);
  }
  return !facts.toolchain.is_fortran() && stored * only_loaded + stored * (stored - 1) / 2 > most_tests;
}

std::optional<Objection> objection_to_vectors(const Facts& facts) {
  const model::Workload& code = facts.code();
  const dataflow::StrideCounts& strides = code.quality.strides;
  if (code.is_innermost && code.quality.is_vectorized()) return Objection::vectorized;
  if (const auto obstacle = obstacle_to_vectors(facts)) return obstacle;
  if (!code.calls.empty()) return Objection::has_calls;
  if (strides.one + strides.n + strides.unknown == 0 && code.quality.flops == 0) return Objection::no_arrays;
  if (steps_over_records(code.quality)) return Objection::records;
  // The sampled registers would have shown a constant step.
  if (code.observed.snapshots > 0 && strides.unknown > strides.one + strides.n)
    return Objection::irregular_indices;
  // These two have rules of their own, whose cures come first.
  if (branches_on_data(facts) && !facts.body.has_square_root && facts.toolchain.is_on(Switch::vectorize))
    return Objection::data_branches;
  if (has_floating_sum(facts) && code.quality.bottleneck == pipeline::Bottleneck::dependency)
    return Objection::bound_by_a_sum;
  const unsigned lanes = code.cpu->vector_bits() / code.element_bits();
  if (const auto trips = code.source_trips(); trips && *trips < 2 * lanes) return Objection::too_few_trips;
  return std::nullopt;
}

Remedy remedy_for(const Facts& facts) {
  const Toolchain& toolchain = facts.toolchain;
  const std::optional<std::string> against = toolchain.flag_against_vectors();
  const bool sums = has_floating_sum(facts);
  const Switch errno_switch = sets_errno(facts) ? Switch::no_math_errno : Switch::vectorize;
  const bool is_held_back = against || !toolchain.is_on(Switch::vectorize) || sets_errno(facts);
  if (is_held_back && !sums && !needs_too_many_overlap_tests(facts)) {
    return {.add_flags = toolchain.flags_for(
                {Switch::vectorize, errno_switch, Switch::native_cpu, Switch::widest_vectors}),
            .remove_flags = against ? std::vector{*against} : std::vector<std::string>()};
  }
  return {.cure = sums ? Cure::simd_reduction : Cure::simd_directive,
          .add_flags = toolchain.flags_for({Switch::vectorize, errno_switch, Switch::openmp_simd,
                                            Switch::native_cpu, Switch::widest_vectors}),
          .rounds_differently = sums};
}

}  // namespace

Outcome vectorize(const Facts& facts) {
  if (const auto objection = objection_to_vectors(facts)) return *objection;
  return propose(facts, Cause::scalar_code, remedy_for(facts),
                 after_rebuild(facts.forecast, vectorized_for_this_cpu(facts)));
}

}  // namespace loopglass::advice
