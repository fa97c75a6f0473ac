#include "advice/findings.h"

#include <algorithm>

#include "advice/rules.h"
#include "support/text.h"

namespace loopglass::advice {
namespace {

/// A smaller gain is within the error of the forecast.
constexpr double least_speedup = 1.12;
/// A flag costs nothing to try, and its small gains in many loops add up.
constexpr double least_speedup_of_flags = 1.05;
/// Advice with no figure, such as memory-bound, ranks as a gain of this size does.
constexpr double rank_of_unknown_speedup = 1.25;
/// A flag is so much easier than an edit that it goes first unless the edit gains this much more.
constexpr double preference_for_flags = 1.1;

struct Rule {
  std::string_view name;
  Finding (*apply)(const HotCode&, const Forecast&);
  bool helps_callers = false;  // The caller of a library can act on it too.
};

constexpr Rule rules[] = {
    {"vectorize", vectorize},
    {"widen-vectors", widen_vectors},
    {"optimize-build", target_this_cpu},
    {"break-dependency", break_dependency},
    {"avoid-division", avoid_division},
    {"fix-stride", fix_stride},
    {"memory-bound", memory_bound, true},
    {"indirect-access", indirect_access, true},
    {"call-in-loop", call_in_loop},
    {"call-in-loop", repeated_allocation, true},
    {"short-trips", short_trips},
    {"register-spills", register_spills},
    {"branches", branches},
    {"conversions", conversions},
    {"scalar-integer", scalar_integer},
    {"balance-load", balance_load, true},
    {"serial-section", serial_section, true},
};

bool can_rebuild(const HotCode& code) {
  const bool is_assembly = code.function.unit && code.function.unit->language == binary::Language::assembly;
  return code.function.category == profile::Category::exe &&
         !code.profile.modules[code.function.module].is_system && !is_assembly;
}

std::string call_site_sentence(const HotCode& code) {
  if (code.is_users()) return "";
  const std::optional<std::string> site = code.call_site();
  return site ? fmt::format(" It is a library's code, which you reach from {}.", *site)
              : " It is a library's code, and its caller is unknown.";
}

Recommendation recommend(const HotCode& code, std::string_view rule, Proposal proposal) {
  Recommendation advice{.rule = std::string(rule),
                        .title = std::move(proposal.title),
                        .evidence = proposal.evidence + call_site_sentence(code),
                        .cure = std::move(proposal.cure),
                        .expected_speedup = proposal.speedup,
                        .is_ceiling = proposal.speedup && proposal.is_ceiling,
                        .flags_only = proposal.flags_only,
                        .flags = std::move(proposal.flags),
                        .flags_with_edit = words_of(proposal.flags_with_edit),
                        .seconds_saved = proposal.affected_s};
  if (proposal.speedup)
    advice.seconds_saved =
        proposal.affected_s.value_or(code.timing.times.max_thread_time_s) * (1 - 1 / *proposal.speedup);
  return advice;
}

std::string verdict_on(const HotCode& code, const Forecast& forecast) {
  const quality::Quality& quality = code.quality;
  const std::optional<machine::RooflinePlace>& roofline = code.figures.roofline;
  const std::string fewer_calls =
      code.is_users() ? "" : call_site_sentence(code) + " Call it less, or on less data.";
  if (forecast.runs_at_its_roof()) {
    return fmt::format(
        "It is finished: it runs at {:.0f}% of the machine's {} roof, so only less work would help.{}",
        roofline->attained_pct, roofline->roof, fewer_calls);
  }
  if (!can_rebuild(code)) return "Its code cannot be changed from your build." + fewer_calls;
  if (quality.partial) return "Some of its instructions could not be interpreted, so no advice is given.";
  if (code.is_innermost() && quality.bottleneck == pipeline::Bottleneck::dependency &&
      quality.estimate.dependency_kind == pipeline::DependencyKind::recurrence) {
    return fmt::format(
        "It is a true recurrence: each iteration waits {} for the previous one's result{}, so it cannot "
        "be vectorized. "
        "Only running several independent ones in the same loop would help.",
        about(quality.estimate.bounds.dependency, "cycle"),
        code.on_lines(quality.estimate.critical_dependency));
  }
  if (forecast.waits_for_memory())
    return fmt::format("It runs at the pace of {}.{}", level_phrase(forecast.level_name()), fewer_calls);
  if (quality.bottleneck == pipeline::Bottleneck::divider) {
    return fmt::format(
        "It runs at the pace of the divider, with divisions and square roots ({} an iteration). Only a "
        "formula with fewer would help.",
        about(quality.mix.divisions));
  }
  return fmt::format(
      "No change was found that would gain {:.0f}%.{}{}", 100 * (least_speedup - 1), fewer_calls,
      forecast.measured_cycles() ? "" : " `--count` would show whether it waits for memory or for branches.");
}

}  // namespace

Findings examine(const HotCode& code) {
  const Forecast forecast(code);
  Findings findings;
  std::vector<Recommendation>& advice = findings.recommendations;
  if (Finding unoptimized = can_rebuild(code) ? optimize_build(code, forecast) : std::nullopt) {
    advice.push_back(recommend(code, "optimize-build", std::move(*unoptimized)));
    return findings;
  }
  for (const Rule& rule : rules) {
    if (!rule.helps_callers && (!can_rebuild(code) || code.quality.partial)) continue;
    Finding finding = rule.apply(code, forecast);
    if (!finding || !(finding->speedup.value_or(least_speedup) >=
                      (finding->flags_only ? least_speedup_of_flags : least_speedup)))
      continue;
    const bool has_callers_cure = !code.is_users() && !finding->callers_cure.empty();
    if (has_callers_cure) finding->cure = finding->callers_cure;
    if (rule.helps_callers || finding->flags_only || has_callers_cure || code.is_users())
      advice.push_back(recommend(code, rule.name, std::move(*finding)));
  }
  std::ranges::stable_sort(advice, std::greater(), [](const Recommendation& one) {
    return one.expected_speedup.value_or(rank_of_unknown_speedup) *
           (one.flags_only ? preference_for_flags : 1);
  });
  if (advice.empty()) findings.verdict = verdict_on(code, forecast);
  return findings;
}

}  // namespace loopglass::advice
