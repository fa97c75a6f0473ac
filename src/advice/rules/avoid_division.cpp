#include "advice/rules/rules.h"

namespace loopglass::advice {

Outcome avoid_division(const Facts& facts) {
  const Divisions& divisions = facts.body.divisions;
  if (divisions.avoidable.empty()) return Objection::no_avoidable_division;

  Remedy remedy{.cure = Cure::stepped_division};
  if (!divisions.are_integer) {
    const Flags flags = facts.toolchain.flags_for({Switch::reciprocals});
    remedy = facts.is_users || flags.empty() ? Remedy{.cure = Cure::reciprocal, .rounds_differently = true}
                                             : Remedy{.add_flags = flags};
  }
  return propose(facts, Cause::divisions, remedy,
                 after_strength_reduction(facts.forecast, divisions.avoidable, divisions.are_integer));
}

}  // namespace loopglass::advice
