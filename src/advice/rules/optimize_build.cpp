#include "advice/rules/rules.h"
#include "advice/rules/vectorizing.h"

namespace loopglass::advice {
namespace {

Proposal optimize(const Facts& facts) {
  const Toolchain& toolchain = facts.toolchain;
  const bool vectorizes = !toolchain.is_gcc() && !obstacle_to_vectors(facts) &&
                          facts.code().carried() == dataflow::Carried::nothing;
  return propose(facts, Cause::unoptimized, {.add_flags = toolchain.flags_of(Switch::optimize)},
                 after_optimization(facts.forecast, vectorizes ? toolchain.vector_bits() : 0));
}

}  // namespace

Outcome optimize_build(const Facts& facts) {
  const Toolchain& toolchain = facts.toolchain;
  if (const auto checks = toolchain.flag_that_adds_checks())
    return Proposal{Cause::run_time_checks, {.remove_flags = {*checks}}};
  if (toolchain.knows_flags() ? !toolchain.is_on(Switch::optimize) : facts.body.looks_unoptimized)
    return optimize(facts);

  if (toolchain.is_on(Switch::native_cpu)) return Objection::flags_are_on;
  if (facts.quality().flops == 0) return Objection::no_arithmetic;
  // For vector loops, widen-vectors names the same flag.
  if (facts.code().is_innermost && facts.quality().is_vectorized()) return Objection::vectorized;
  return propose(facts, Cause::generic_target, {.add_flags = toolchain.flags_of(Switch::native_cpu)},
                 after_rebuild(facts.forecast, {.native_cpu = true}));
}

}  // namespace loopglass::advice
