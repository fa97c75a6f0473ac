#include <fmt/core.h>

#include "report/advice/phrases.h"
#include "report/advice/wording.h"
#include "support/invariant.h"

namespace loopglass::report {

std::string verdict_of(const AdvisedCode& code) {
  using advice::Verdict;
  const std::optional<Verdict> verdict = code.findings.verdict;
  if (!verdict) return "";
  if (verdict == Verdict::parallel_runtime)
    return "It is part of a parallel runtime, where threads mostly wait for each other.";
  const advice::Facts& facts = code.facts();
  const std::string fewer_calls =
      facts.is_users ? "" : call_site_sentence(code) + " Call it less, or on less data.";
  switch (*verdict) {
    case Verdict::at_its_roof: {
      const machine::RooflinePlace& place = present(facts.code().roofline);
      return fmt::format(
          "It is finished: it runs at {:.0f}% of the machine's {} roof, so only less work would help.{}",
          place.attained_pct, place.roof_name(), fewer_calls);
    }
    case Verdict::cannot_rebuild: return "Its code cannot be changed from your build." + fewer_calls;
    case Verdict::not_interpreted:
      return "Some of its instructions could not be interpreted, so no advice is given.";
    case Verdict::recurrence:
      return fmt::format(
          "It is a true recurrence: each iteration waits {} for the previous one's result{}, so it cannot be "
          "vectorized. Only running several independent ones in the same loop would help.",
          about(facts.quality().estimate.bounds.dependency, "cycle"), on_lines(facts.lines.chain));
    case Verdict::bound_by_memory:
      return fmt::format("It runs at the pace of {}.{}", level_phrase(facts.forecast.level()), fewer_calls);
    case Verdict::bound_by_the_divider:
      return fmt::format(
          "It runs at the pace of the divider, with divisions and square roots ({} an iteration). Only a "
          "formula "
          "with fewer would help.",
          about(facts.quality().mix.divisions));
    default:
      return fmt::format("No change was found that would gain {:.0f}%.{}{}",
                         100 * (advice::least_speedup - 1), fewer_calls,
                         facts.code().measured_cycles
                             ? ""
                             : " `--count` would show whether it waits for memory or for branches.");
  }
}

}  // namespace loopglass::report
