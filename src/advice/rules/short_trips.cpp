#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {
namespace {

/// Compilers unroll a loop of constant length completely up to about this.
constexpr double most_trips = 12;
/// Unrolled, this much of the control of the loops, and of the set-up around them, goes away.
constexpr double overhead_removed = 0.7;
/// Short rows are shuffled into vectors, so they win only this much of what a long loop would.
constexpr double vectors_share = 0.8;

Proposal fixed_length_cure(const HotCode& code) {
  // Below -O3, gcc does not unroll a loop if that makes the code longer.
  const std::string flags = code.toolchain.flags_for({Switch::vectorize});
  return {
      .title = "Make short lengths compile-time constants",
      .cure = fmt::format("If that length is fixed, make it a compile-time constant{}, so that the loop is "
                          "unrolled away. Otherwise reorder the loops so that a long one is innermost.",
                          and_build_with(flags)),
      .flags_with_edit = flags,
      .callers_cure =
          "Give the library the sizes at compile time, as Eigen's fixed-size types do "
          "(`Eigen::Matrix<double, 4, 3>`, not `MatrixXd`)."};
}

Proposal single_trip_cure() {
  return {.title = "Give the case of one iteration a path of its own",
          .cure =
              "Its length varies, but is mostly 1. Test for that first, and do that one iteration without a "
              "loop."};
}

/// Once it is unrolled, the compiler can run the iterations of the loop around it side by side.
bool lets_outer_loop_vectorize(const HotCode& code) {
  const dataflow::StrideCounts& strides = code.quality.strides;
  const auto is_a_version = [&](profile::LoopId id) {
    return code.profile.loops[id].source_loop == code.loop->source_loop;
  };
  return code.loop->parent &&
         std::ranges::all_of(code.profile.loops[*code.loop->parent].children, is_a_version) &&
         code.has_fixed_trips() && code.vector_bits() == 0 && iterations_are_independent(code) &&
         code.carried() == dataflow::Carried::nothing && strides.n + strides.unknown + strides.indirect == 0;
}

double speedup_without_control(const HotCode& code, bool then_vectorizes) {
  const Forecast forecast(code);
  CoreChange change{.loop = {.without_scalar_integer = true},
                    .unrolled_away = code.is_innermost() || then_vectorizes};
  if (!then_vectorizes)
    return forecast.speedup(
        partly(forecast.now(), {core_cycles_if(code, change), forecast.now().memory}, overhead_removed));
  change.loop.vectorize = pipeline::Vectorize::like_a_compiler;
  change.loop.vector_bits = code.toolchain.vector_bits();
  change.loop.without_spills = true;
  return forecast.speedup({core_cycles_if(code, change) / vectors_share, forecast.now().memory});
}

/// Whether its iterations are independent, and together leave no gap in their arrays.
bool sweeps_whole_arrays(const HotCode& code) {
  const quality::Quality& quality = code.quality;
  return code.carried() == dataflow::Carried::nothing && quality.dependences->data_branches < 0.5 &&
         quality.strides.unknown + quality.strides.indirect < 0.5 &&
         code.loop->observed->cache_line_use_pct > 90;
}

/// Whether most of its arithmetic was written in that inner loop. Without lines, it is taken to be.
bool does_the_work_of(const HotCode& code, const profile::Loop& inner) {
  if (!inner.source) return true;
  double flops = 0;
  for (const isa::Instruction* instruction : code.path) {
    if (instruction->flops > 0 && code.line_within(*inner.source, instruction->address))
      flops += instruction->flops;
  }
  return flops >= code.quality.flops / 2;
}

/// The vector loop is skipped, and its remainder, unrolled into the loop around it, does the work.
Finding remainder_in_parent(const HotCode& code) {
  const profile::Loop& loop = *code.loop;
  const auto idle_vector_loop = std::ranges::find_if(loop.children, [&](profile::LoopId id) {
    return code.profile.loops[id].quality->vectorization_ratio_pct > 50 &&
           does_the_work_of(code, code.profile.loops[id]);
  });
  const bool inner_loops_idle = 20 * (loop.inclusive->samples - code.timing.samples) < code.timing.samples;
  if (idle_vector_loop == loop.children.end() || !inner_loops_idle || code.quality.flops == 0)
    return std::nullopt;
  const std::optional<double> needed = code.profile.loops[*idle_vector_loop].quality->elements_per_iteration;
  Proposal proposal = fixed_length_cure(code);
  proposal.evidence = fmt::format(
      "The vector loop inside it (loop {}) hardly runs, as it gets fewer than the {} it needs. The remainder "
      "and the tests around it take the time.",
      *idle_vector_loop, needed ? about(*needed, "element") : "elements");
  proposal.speedup = speedup_without_control(code, sweeps_whole_arrays(code));
  return proposal;
}

Finding short_loop(const HotCode& code) {
  const std::optional<double> trips = code.source_trips();
  if (!trips || *trips > most_trips || code.loop->version == quality::Version::peel) return std::nullopt;
  // A search ends when the data say so, not after a length that could be fixed.
  if (code.quality.dependences && code.quality.dependences->data_branches >= 0.5) return std::nullopt;
  // The tail of a long vector loop is short by nature.
  const auto runs_long = [](const profile::Loop* other) {
    return other->version == quality::Version::main && other->timing->samples > 0;
  };
  if (code.loop->version == quality::Version::tail && std::ranges::any_of(code.other_versions(), runs_long))
    return std::nullopt;

  double before_s = code.timing.times.max_thread_time_s;
  double after_s = before_s / speedup_without_control(code, lets_outer_loop_vectorize(code));
  if (code.loop->parent) {
    const HotCode outer(code.profile, code.function, &code.profile.loops[*code.loop->parent], code.toolchain);
    const double share = code.timing.times.cpu_time_s /
                         (outer.loop->inclusive->times.cpu_time_s - outer.timing.times.cpu_time_s);
    const double outer_s = share * outer.timing.times.max_thread_time_s;
    before_s += outer_s;
    after_s += outer.quality.flops == 0 ? outer_s * (1 - overhead_removed)
                                        : outer_s / speedup_without_control(outer, false);
  }
  Proposal proposal = *trips < 1.5 && !code.has_fixed_trips() ? single_trip_cure() : fixed_length_cure(code);
  proposal.evidence =
      fmt::format("It runs only {} each time, so entering and leaving it cost about as much as its work.",
                  about(*trips, "iteration"));
  proposal.speedup = before_s / after_s;
  proposal.affected_s = before_s;
  return proposal;
}

}  // namespace

Finding short_trips(const HotCode& code, const Forecast& forecast) {
  if (code.loop == nullptr || !code.regular_callees().empty()) return std::nullopt;
  Finding finding = code.is_innermost() ? short_loop(code) : remainder_in_parent(code);
  if (finding) finding->is_ceiling = forecast.gives_ceilings();
  return finding;
}

}  // namespace loopglass::advice
