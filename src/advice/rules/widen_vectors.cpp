#include "advice/rules/rules.h"
#include "advice/rules/vectorizing.h"

namespace loopglass::advice {

Outcome widen_vectors(const Facts& facts) {
  const model::Workload& code = facts.code();
  if (!code.is_innermost) return Objection::not_innermost;
  if (!code.quality.is_vectorized()) return Objection::scalar;
  if (code.quality.vector_bits >= code.cpu->vector_bits()) return Objection::full_width;
  if (code.carried() == dataflow::Carried::recurrence) return Objection::recurrence;
  // With the flags already on, the compiler chose this width for a reason that they will not change.
  const Flags flags = facts.toolchain.flags_for({Switch::native_cpu, Switch::widest_vectors});
  if (flags.empty()) return Objection::flags_are_on;
  return propose(facts, Cause::narrow_vectors, {.add_flags = flags},
                 after_rebuild(facts.forecast, vectorized_for_this_cpu(facts)));
}

}  // namespace loopglass::advice
