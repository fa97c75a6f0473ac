#include "advice/rules.h"

namespace loopglass::advice {

Finding widen_vectors(const HotCode& code, const Forecast& forecast) {
  const machine::Cpu& cpu = *code.module.cpu;
  const unsigned bits = code.vector_bits();
  if (!code.is_innermost() || bits == 0 || bits >= cpu.vector_bits() ||
      code.carried() == dataflow::Carried::recurrence)
    return std::nullopt;
  // With the flags already on, the compiler chose this width for a reason that they will not change.
  const std::string flags = code.toolchain.flags_for({Switch::native_cpu, Switch::widest_vectors});
  if (flags.empty()) return std::nullopt;

  const CoreChange change = vectorized_for_this_cpu(code);
  const bool is_arm = cpu.architecture() == Architecture::aarch64;
  Proposal proposal =
      build_with(flags, change.native_cpu && !is_arm ? " Fused multiply-adds round differently." : "");
  proposal.evidence = fmt::format("It uses {}-bit {}vectors, where a {} has {}-bit {}ones.", bits,
                                  is_arm ? "NEON " : "", cpu.name(), cpu.vector_bits(), is_arm ? "SVE " : "");
  return forecasting(proposal, forecast, forecast.with(change));
}

}  // namespace loopglass::advice
