#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {
namespace {

bool moves_through_arrays(const HotCode& code) {
  const dataflow::StrideCounts& strides = code.quality.strides;
  return strides.one + strides.n + strides.unknown > 0;
}

/// The sampled registers would have shown a constant step, so these indices are not linear.
bool has_irregular_indices(const HotCode& code) {
  const dataflow::StrideCounts& strides = code.quality.strides;
  return code.loop->observed && code.loop->observed->snapshots > 0 &&
         strides.unknown > strides.one + strides.n;
}

/// The compiler made a vector version, but its test for overlapping arrays chose this one.
bool lost_overlap_test(const HotCode& code) {
  return code.loop->version == quality::Version::alternate &&
         std::ranges::any_of(code.other_versions(), [](const profile::Loop* other) {
           return other->quality->vectorization_ratio_pct > 50;
         });
}

/// C and C++ compilers test each stored array against the others before a vector loop, and give up past ten
/// tests.
bool needs_too_many_overlap_tests(const HotCode& code) {
  constexpr int most_tests = 10;
  int stored = 0;
  int only_loaded = 0;
  for (const dataflow::Stream& stream : code.quality.streams) {
    if (stream.stride != dataflow::Stride::zero) ++(stream.stores ? stored : only_loaded);
  }
  return !code.toolchain.is_fortran() && stored * only_loaded + stored * (stored - 1) / 2 > most_tests;
}

Proposal cure_by_flags(const HotCode& code, const std::string& flags) {
  const std::optional<std::string> against = code.toolchain.flag_against_vectors();
  if (!against) return build_with(flags);
  const std::string change = flags.empty()
                                 ? fmt::format("Build without `{}`", *against)
                                 : fmt::format("Build with `{}`, and without `{}`", flags, *against);
  return {.title = change, .cure = change + '.', .flags_only = true};
}

Proposal cure_by_directive(const HotCode& code, const std::string& flags) {
  const Toolchain& toolchain = code.toolchain;
  const bool sums = code.carried() == dataflow::Carried::floating_reduction;
  const std::string directive = toolchain.simd_directive(sums ? "reduction(+:sum)" : "");
  const std::string remarks = toolchain.flags_for({Switch::remarks});
  return {.title = fmt::format("Vectorize with `{}`", directive),
          .cure = fmt::format("If no iteration reads what another writes, put `{}` before the loop{}.{} For "
                              "the compiler's own reason, {}report with `--remarks BUILD_FOLDER`.",
                              directive, and_build_with(flags), sums ? changes_rounding : "",
                              remarks.empty() ? "" : fmt::format("build with `{}` and ", remarks)),
          .flags_with_edit = flags};
}

}  // namespace

Finding vectorize(const HotCode& code, const Forecast& forecast) {
  const quality::Quality& quality = code.quality;
  if (!iterations_are_independent(code) || code.vector_bits() > 0 || !code.regular_callees().empty())
    return std::nullopt;
  if ((!moves_through_arrays(code) && quality.flops == 0) || steps_over_records(code) ||
      has_irregular_indices(code))
    return std::nullopt;
  const bool sums = code.carried() == dataflow::Carried::floating_reduction;
  // These have rules of their own, whose cures come first.
  if (quality.dependences->data_branches >= 0.5 && !code.has(isa::Operation::square_root) &&
      code.toolchain.is_on(Switch::vectorize))
    return std::nullopt;
  if (sums && quality.bottleneck == pipeline::Bottleneck::dependency) return std::nullopt;
  const unsigned lanes = code.module.cpu->vector_bits() / code.element_bits();
  if (code.source_trips() && *code.source_trips() < 2 * lanes) return std::nullopt;

  const Toolchain& toolchain = code.toolchain;
  const bool sets_errno = code.has(isa::Operation::square_root) && !toolchain.is_on(Switch::no_math_errno);
  const bool is_held_back =
      toolchain.flag_against_vectors() || !toolchain.is_on(Switch::vectorize) || sets_errno;
  const Switch errno_switch = sets_errno ? Switch::no_math_errno : Switch::vectorize;
  Proposal proposal =
      is_held_back && !sums && !needs_too_many_overlap_tests(code)
          ? cure_by_flags(code, toolchain.flags_for({Switch::vectorize, errno_switch, Switch::native_cpu,
                                                     Switch::widest_vectors}))
          : cure_by_directive(code, toolchain.flags_for({Switch::vectorize, errno_switch, Switch::openmp_simd,
                                                         Switch::native_cpu, Switch::widest_vectors}));

  proposal.evidence = fmt::format(
      "It handles one element at a time, where this CPU's vectors hold {}, and the code shows no dependency "
      "between iterations{}.",
      lanes, sums ? " but a sum" : "");
  if (sets_errno)
    proposal.evidence += fmt::format(" The square root{} stays scalar so that it can set errno.",
                                     code.on_lines_of(isa::Operation::square_root));
  if (lost_overlap_test(code))
    proposal.evidence +=
        " A vector version exists, but the test for overlapping arrays before it chose this one.";
  return forecasting(proposal, forecast, forecast.with(vectorized_for_this_cpu(code)));
}

}  // namespace loopglass::advice
