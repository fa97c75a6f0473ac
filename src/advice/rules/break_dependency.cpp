#include <algorithm>

#include "advice/rules.h"

namespace loopglass::advice {
namespace {

using pipeline::DependencyKind;

/// What compilers reach when they interleave or unroll a reduction.
constexpr unsigned split_chains = 4;

std::string chain_phrase(const HotCode& code) {
  const pipeline::CycleEstimate& estimate = code.quality.estimate;
  return fmt::format("Each iteration waits {} for the previous one's {}{}",
                     about(estimate.bounds.dependency, "cycle"),
                     estimate.dependency_kind == DependencyKind::reduction ? "sum" : "result",
                     code.on_lines(estimate.critical_dependency));
}

/// The value goes to memory and back, usually because the compiler must assume that arrays overlap.
Finding keep_in_register(const HotCode& code, const Forecast& forecast) {
  const pipeline::CycleBounds& bounds = code.quality.estimate.bounds;
  const machine::Kind forwarding =
      code.quality.flops > 0 ? machine::Kind::vector_forwarding : machine::Kind::integer_forwarding;
  pipeline::CycleBounds shorter = bounds;
  shorter.dependency -= code.module.cpu->latency_of({forwarding});
  Budget after = forecast.now();
  after.core *= shorter.cycles() / bounds.cycles();
  return forecasting({.title = "Carry the value in a local variable",
                      .evidence = chain_phrase(code) + ", which is stored to memory and loaded again.",
                      .cure = "Carry that value from one iteration to the next in a local variable, so that "
                              "it stays in a register."},
                     forecast, after);
}

Finding reorder_sum(const HotCode& code, const Forecast& forecast) {
  const Toolchain& toolchain = code.toolchain;
  CoreChange change = vectorized_for_this_cpu(code);
  if (!toolchain.is_gcc()) change.loop.reduction_chains = split_chains;
  const std::string directive = toolchain.simd_directive("reduction(+:sum)");
  const std::string all_flags = toolchain.flags_for(
      {Switch::vectorize, Switch::reorder_sums, Switch::native_cpu, Switch::widest_vectors});
  Proposal proposal = build_with(all_flags, changes_rounding);
  if (code.is_users()) {
    const bool in_memory = code.quality.estimate.dependency_through_memory;
    const std::string flags = toolchain.flags_for(
        {Switch::vectorize, Switch::openmp_simd, Switch::native_cpu, Switch::widest_vectors});
    proposal = {.title = "Let the compiler reorder the sum",
                .cure = fmt::format(
                    "{} `{}` before the loop, with the sum's own name and operator{}.{} `{}` does "
                    "the same for every sum.",
                    in_memory ? "Sum into a local variable, and put" : "Put", directive,
                    and_build_with(flags), changes_rounding, toolchain.flags_for({Switch::reorder_sums})),
                .flags_with_edit = flags};
  }
  proposal.evidence = chain_phrase(code) + ", and the compiler must keep the order of the additions.";
  return forecasting(proposal, forecast, forecast.with(change));
}

Finding split_sum(const HotCode& code, const Forecast& forecast) {
  return forecasting(
      {.title = "Split the sum into four",
       .evidence = chain_phrase(code) + ", while the arithmetic units stand idle.",
       .cure = fmt::format(
           "Keep {} partial sums, each over its own part of the data, and add them after the loop.{}",
           split_chains, code.carried() == dataflow::Carried::floating_reduction ? changes_rounding : "")},
      forecast, forecast.with({.loop = {.reduction_chains = split_chains}}));
}

}  // namespace

Finding break_dependency(const HotCode& code, const Forecast& forecast) {
  const pipeline::CycleEstimate& estimate = code.quality.estimate;
  if (!code.is_innermost() || code.quality.bottleneck != pipeline::Bottleneck::dependency ||
      !code.regular_callees().empty())
    return std::nullopt;
  const bool is_sum = estimate.dependency_kind == DependencyKind::reduction;
  if (is_sum && iterations_are_independent(code) && code.carried() == dataflow::Carried::floating_reduction) {
    const bool is_in_order = !code.toolchain.is_on(Switch::reorder_sums) &&
                             std::ranges::any_of(code.path, [&](const isa::Instruction* step) {
                               return !step->packed && step->flops > 0 &&
                                      std::ranges::count(estimate.critical_dependency, step->address) > 0;
                             });
    if (is_in_order) return reorder_sum(code, forecast);
  }
  if (estimate.dependency_through_memory && estimate.dependency_kind != DependencyKind::counter)
    return keep_in_register(code, forecast);
  return is_sum ? split_sum(code, forecast) : std::nullopt;
}

}  // namespace loopglass::advice
