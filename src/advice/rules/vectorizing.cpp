#include "advice/rules/vectorizing.h"

#include <algorithm>

namespace loopglass::advice {

using pipeline::Vectorize;

std::optional<Objection> obstacle_to_vectors(const Facts& facts) {
  const quality::Quality& quality = facts.quality();
  // Two iterations may store through the same index.
  const auto scatters = [](const dataflow::Stream& stream) {
    return stream.stores && stream.stride == dataflow::Stride::indirect;
  };
  if (!facts.code().is_innermost) return Objection::not_innermost;
  if (quality.partial) return Objection::not_interpreted;
  if (quality.mix.x87 > 0) return Objection::x87;
  if (facts.code().carried() == dataflow::Carried::recurrence) return Objection::recurrence;
  if (std::ranges::any_of(quality.streams, scatters)) return Objection::indirect_stores;
  if (facts.body.has_atomic) return Objection::atomic;
  if (facts.body.has_early_exit) return Objection::early_exit;
  return std::nullopt;
}

bool has_floating_sum(const Facts& facts) {
  return facts.code().carried() == dataflow::Carried::floating_reduction;
}

bool branches_on_data(const Facts& facts) { return facts.code().data_branches() >= 0.5; }

bool sets_errno(const Facts& facts) {
  return facts.body.has_square_root && !facts.toolchain.is_on(Switch::no_math_errno);
}

bool lost_overlap_test(const Facts& facts) {
  return facts.nest.version == quality::Version::alternate && facts.nest.has_vector_version;
}

model::Rebuild vectorized_for_this_cpu(const Facts& facts) {
  return {.loop = {.vectorize = Vectorize::like_a_compiler},
          .native_cpu = !facts.toolchain.is_on(Switch::native_cpu)};
}

model::Rebuild vectorized_by_present_flags(const Facts& facts) {
  const Toolchain& toolchain = facts.toolchain;
  const bool may_reorder = !has_floating_sum(facts) || toolchain.is_on(Switch::reorder_sums);
  if (!toolchain.is_on(Switch::vectorize) || toolchain.flag_against_vectors() || !may_reorder ||
      obstacle_to_vectors(facts))
    return {};
  return {.loop = {.vectorize = Vectorize::like_a_compiler, .vector_bits = toolchain.vector_bits()}};
}

}  // namespace loopglass::advice
