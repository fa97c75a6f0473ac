#include "advice/rules.h"

namespace loopglass::advice {
namespace {

/// Unoptimized code keeps every variable, the loop's counter too, in the stack frame.
bool looks_unoptimized(const HotCode& code) {
  const quality::InstructionMix& mix = code.quality.mix;
  const isa::Register frame_pointer = code.module.decoder->convention().frame_pointer;
  std::size_t in_frame = 0;
  for (const isa::Instruction* instruction : code.path) {
    if (instruction->packed && instruction->flops > 0) return false;
    in_frame += instruction->access && instruction->access->base == frame_pointer &&
                        instruction->access->displacement < 0
                    ? 1
                    : 0;
  }
  return code.loop != nullptr && mix.spills >= 1 && mix.reloads >= 3 && 10 * in_frame >= 3 * code.path.size();
}

}  // namespace

Finding optimize_build(const HotCode& code, const Forecast& forecast) {
  const Toolchain& toolchain = code.toolchain;
  if (const auto checks = toolchain.flag_that_adds_checks()) {
    return Proposal{
        .title = fmt::format("Build without `{}`", *checks),
        .evidence = fmt::format(
            "It was built with `{}`, which adds run-time checks and keeps loops from vectorizing.", *checks),
        .cure = fmt::format("Build without `{}` for production runs.", *checks),
        .flags_only = true};
  }
  if (toolchain.knows_flags() ? toolchain.is_on(Switch::optimize) : !looks_unoptimized(code))
    return std::nullopt;

  Proposal proposal = build_with("-O2", " Then profile again: until then, no other advice would hold.");
  proposal.evidence = fmt::format("It {} without optimization: {} of its {} instructions use the stack.",
                                  toolchain.knows_flags() ? "was built" : "looks built",
                                  about(code.quality.mix.spills + code.quality.mix.reloads),
                                  about(code.quality.instructions));
  CoreChange change{.loop = {.without_spills = true, .without_scalar_integer = true},
                    .values_stay_in_registers = true};
  if (!toolchain.is_gcc() && iterations_are_independent(code) &&
      code.carried() == dataflow::Carried::nothing) {
    change.loop.vectorize = pipeline::Vectorize::like_a_compiler;
    change.loop.vector_bits = toolchain.vector_bits();
  }
  return forecasting(proposal, forecast, {core_cycles_if(code, change), forecast.now().memory});
}

Finding target_this_cpu(const HotCode& code, const Forecast& forecast) {
  // For vector loops, widen-vectors names the same flag.
  if (code.toolchain.is_on(Switch::native_cpu) || code.quality.flops == 0 ||
      (code.is_innermost() && code.vector_bits() > 0))
    return std::nullopt;
  Proposal proposal =
      build_with(code.toolchain.flags_for({Switch::native_cpu}), " Fused multiply-adds round differently.");
  proposal.evidence = fmt::format(
      "It was built for any {} CPU, so it spends separate instructions on multiplies, adds and copies that a "
      "{} does in one.",
      name_of(code.module.cpu->architecture()), code.module.cpu->name());
  return forecasting(proposal, forecast, forecast.with({.native_cpu = true}));
}

}  // namespace loopglass::advice
