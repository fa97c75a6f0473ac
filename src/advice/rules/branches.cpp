#include "advice/rules/rules.h"
#include "advice/rules/vectorizing.h"

namespace loopglass::advice {

Outcome branches(const Facts& facts) {
  const model::Workload& code = facts.code();
  if (!code.is_innermost) return Objection::not_innermost;
  if (!branches_on_data(facts)) return Objection::no_data_branches;
  if (!code.calls.empty()) return Objection::has_calls;
  if (sets_errno(facts) && code.data_branches() < 1.5) return Objection::only_errno_branch;
  const bool can_vectorize =
      !obstacle_to_vectors(facts) && !code.quality.is_vectorized() && !has_floating_sum(facts);
  const bool mispredicts = facts.forecast.mispredicts();
  if (!mispredicts && !can_vectorize) return Objection::predicted_and_not_vectorizable;

  Remedy remedy{.cure = Cure::if_conversion};
  if (can_vectorize) {
    // Every side is then computed, and one that may set errno would bring its branch back.
    const Switch errno_switch =
        facts.body.has_square_root_anywhere ? Switch::no_math_errno : Switch::vectorize;
    remedy.add_flags = facts.toolchain.flags_for({Switch::vectorize, errno_switch, Switch::no_trapping_math,
                                                  Switch::native_cpu, Switch::widest_vectors});
  }
  return propose(
      facts, mispredicts ? Cause::mispredictions : Cause::branches_keep_it_scalar, remedy,
      after_if_conversion(facts.forecast, can_vectorize ? vectorized_for_this_cpu(facts) : model::Rebuild()));
}

}  // namespace loopglass::advice
