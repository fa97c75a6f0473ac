#include <algorithm>

#include "advice/rules/rules.h"

namespace loopglass::advice {

Outcome conversions(const Facts& facts) {
  const quality::Quality& quality = facts.quality();
  const auto is_single = [](const dataflow::Stream& stream) {
    return stream.stride != dataflow::Stride::zero && stream.element_bytes == 4;
  };
  if (!facts.code().is_loop) return Objection::not_a_loop;
  if (quality.flop_mix.double_precision == 0 || std::ranges::none_of(quality.streams, is_single) ||
      facts.body.precision_conversions < 2)
    return Objection::no_mixed_precision;
  return propose(facts, Cause::conversions, {.cure = Cure::single_precision, .rounds_differently = true},
                 after_single_precision(facts.forecast));
}

}  // namespace loopglass::advice
