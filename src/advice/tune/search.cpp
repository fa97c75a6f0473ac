#include "advice/tune/search.h"

#include <algorithm>
#include <deque>

namespace loopglass::tune {
namespace {

using advice::Flag;
using advice::Remedy;
using advice::Switch;

bool differ(const Remedy& a, const Remedy& b) {
  return needs_another_build(a, b) || a.environment != b.environment;
}

bool is_guided(const Remedy& remedy) { return serves(remedy.add_flags, Switch::profile_guided); }

/// The same functions in another setting may yet run at another speed, or not run at all.
bool may_change_more_than_code(const Remedy& a, const Remedy& b) {
  const auto differ_in = [&](Switch purpose) {
    return serves(a.add_flags, purpose) != serves(b.add_flags, purpose);
  };
  return a.environment != b.environment || differ_in(Switch::inline_across_files) ||
         differ_in(Switch::profile_guided);
}

Remedy without(Remedy remedy, Switch purpose) {
  std::erase_if(remedy.add_flags, [&](const Flag& flag) { return flag.purpose == purpose; });
  return remedy;
}

/// The purposes of its flags, first those that most risk the results.
std::vector<Switch> parts_of(const Remedy& remedy) {
  advice::Flags flags = remedy.add_flags;
  std::ranges::stable_sort(flags, std::greater(), [](const Flag& flag) {
    return std::pair(advice::relax_arithmetic({&flag, 1}), advice::change_rounding({&flag, 1}));
  });
  std::vector<Switch> purposes;
  for (const Flag& flag : flags) {
    if (std::ranges::count(purposes, flag.purpose) == 0) purposes.push_back(flag.purpose);
  }
  return purposes;
}

}  // namespace

Search::Search(Builder* builder, Runner& runner, Variant plain, HotFunctions hot, Budget budget,
               std::filesystem::path folder)
    : builder_(builder),
      runner_(runner),
      plain_(std::move(plain)),
      hot_(std::move(hot)),
      budget_(budget),
      folder_(std::move(folder)),
      best_(plain_) {}

bool Search::may_start(const Remedy& remedy, unsigned reserved_builds) const {
  if (interruptions_.asked_to_stop() ||
      (budget_.last_start && std::chrono::steady_clock::now() > *budget_.last_start))
    return false;
  if (!needs_another_build(remedy, best_.remedy)) return true;
  const unsigned builds = is_guided(remedy) ? 2 : 1;
  return builder_->builds() + builds + reserved_builds + 1 <= budget_.most_builds;
}

std::optional<Fault> Search::train(const Remedy& remedy, const std::filesystem::path& profile) {
  Remedy counting = without(remedy, Switch::profile_guided);
  counting.add_flags.push_back({Switch::profile_guided, "-fprofile-generate=" + profile.string()});
  const std::variant<Binaries, Fault> built = builder_->build(counting);
  runner_.forget_installed();
  if (const Fault* fault = std::get_if<Fault>(&built)) return *fault;
  const std::variant<double, Fault> ran = runner_.run({plain_.command, counting, std::get<Binaries>(built)});
  const Fault* fault = std::get_if<Fault>(&ran);
  return fault != nullptr ? std::optional(*fault) : std::nullopt;
}

std::variant<Variant, Fault> Search::make(Remedy remedy) {
  if (!needs_another_build(remedy, best_.remedy))
    return Variant{plain_.command, std::move(remedy), best_.binaries};
  // A profile fits only the flags that it was made with.
  if (is_guided(remedy)) {
    const std::filesystem::path profile = folder_ / ("profile-" + std::to_string(builder_->builds() + 2));
    if (std::optional<Fault> fault = train(remedy, profile)) return *fault;
    remedy = without(remedy, Switch::profile_guided);
    // Threads lose some of each other's counts.
    for (const std::string& word : {"-fprofile-use=" + profile.string(), std::string("-fprofile-correction")})
      remedy.add_flags.push_back({Switch::profile_guided, word});
  }
  std::variant<Binaries, Fault> built = builder_->build(remedy);
  runner_.forget_installed();
  if (const Fault* fault = std::get_if<Fault>(&built)) return *fault;
  return Variant{plain_.command, std::move(remedy), std::get<Binaries>(std::move(built))};
}

Trial Search::add(const Candidate& candidate, const Remedy& remedy) {
  Trial trial{.remedy = remedy, .step = candidate.step, .promised = candidate.promised};
  const auto end_with = [&](const Fault& fault) {
    trial.verdict = fault.verdict;
    trial.fault = fault;
    return trial;
  };
  const std::variant<Variant, Fault> made = make(remedy);
  if (const Fault* fault = std::get_if<Fault>(&made)) return end_with(*fault);
  const auto& variant = std::get<Variant>(made);
  trial.remedy = variant.remedy;
  if (const std::optional<Verdict> verdict = look_at(variant)) return end_with({*verdict});
  const std::variant<Gain, Fault> timed = runner_.time(best_, variant, Timing::screening);
  if (const Fault* fault = std::get_if<Fault>(&timed)) return end_with(*fault);

  const Gain& gain = trial.gain.emplace(std::get<Gain>(timed));
  trial.speedup = best_gain_.speedup * gain.speedup;
  if (!pays(gain)) return trial;
  trial.verdict = Verdict::faster;
  best_ = variant;
  best_gain_ = {*trial.speedup, best_gain_.low * gain.low, best_gain_.high * gain.high, gain.pairs};
  return trial;
}

Trial Search::leave_out(const Remedy& part, const Remedy& rest) {
  Trial trial{.remedy = rest, .step = part, .leaves_out = true, .verdict = Verdict::needed};
  const std::variant<Variant, Fault> made = make(rest);
  if (const Fault* fault = std::get_if<Fault>(&made)) {
    trial.fault = *fault;
    return trial;
  }
  const auto& variant = std::get<Variant>(made);
  if (look_at(variant) != Verdict::same_code) {
    const std::variant<Gain, Fault> timed = runner_.time(variant, best_, Timing::screening);
    if (const Fault* fault = std::get_if<Fault>(&timed)) {
      trial.fault = *fault;
      return trial;
    }
    const Gain& of_part = std::get<Gain>(timed);
    trial.gain = {1 / of_part.speedup, 1 / of_part.high, 1 / of_part.low, of_part.pairs};
    trial.speedup = best_gain_.speedup / of_part.speedup;
    // It is part of a step that paid, so a doubt is in its favour.
    if (of_part.speedup >= least_gain) return trial;
  }
  trial.verdict = Verdict::dropped;
  best_ = variant;
  return trial;
}

std::optional<Verdict> Search::look_at(const Variant& variant) const {
  if (variant.binaries == best_.binaries) return std::nullopt;
  const HotCode before = hot_code_in(best_.binaries, hot_);
  const HotCode after = hot_code_in(variant.binaries, hot_);
  if (before.instructions.empty() || before.instructions != after.instructions) return std::nullopt;
  const bool changes_flags =
      advice::words_of(variant.remedy.add_flags) != advice::words_of(best_.remedy.add_flags);
  if (changes_flags && !after.recorded_flags.empty() && after.recorded_flags == before.recorded_flags)
    return Verdict::flags_did_not_arrive;
  return may_change_more_than_code(variant.remedy, best_.remedy) ? std::nullopt
                                                                 : std::optional(Verdict::same_code);
}

void Search::confirm(Tuning& tuning) {
  if (!differ(best_.remedy, {})) return;
  const std::variant<Gain, Fault> timed = interruptions_.asked_to_stop()
                                              ? Fault{Verdict::interrupted}
                                              : runner_.time(plain_, best_, Timing::final);
  if (const Gain* gain = std::get_if<Gain>(&timed); gain != nullptr && pays(*gain)) {
    tuning.best = {best_.remedy, *gain, true, runner_.largest_relative_error()};
  } else if (gain != nullptr) {
    tuning.unconfirmed = *gain;
  } else if (const auto& fault = std::get<Fault>(timed); fault.verdict == Verdict::interrupted) {
    tuning.best = {best_.remedy, best_gain_, false};
  } else {
    tuning.trials.push_back(
        {.remedy = best_.remedy, .step = best_.remedy, .verdict = fault.verdict, .fault = fault});
  }
}

Tuning Search::run(std::vector<Candidate> candidates,
                   const std::function<void(const Trial&, std::size_t)>& announce) {
  Tuning tuning;
  std::deque<Candidate> waiting(candidates.begin(), candidates.end());
  std::vector<Switch> bundled;  // Flags that won only as part of a step with others.
  const auto note = [&](const Trial& trial) { announce(tuning.trials.emplace_back(trial), waiting.size()); };
  while (!waiting.empty()) {
    const Candidate candidate = waiting.front();
    waiting.pop_front();
    const Remedy remedy = combined(best_.remedy, candidate.step);
    const auto is_the_same = [&](const Trial& earlier) { return !differ(earlier.remedy, remedy); };
    if (!differ(remedy, best_.remedy) || std::ranges::any_of(tuning.trials, is_the_same)) continue;
    // Those flags are gcc's.
    if (remedy.compiler && (is_guided(remedy) || serves(candidate.step.add_flags, Switch::unroll))) continue;
    if (!may_start(remedy, bundled.empty() ? 0 : 1)) {
      ++tuning.untried;
      continue;
    }
    const std::vector<Switch> before = parts_of(best_.remedy);
    const Trial trial = add(candidate, remedy);
    if (trial.verdict == Verdict::wrong_results) {
      for (auto part = candidate.parts.rbegin(); part != candidate.parts.rend(); ++part)
        waiting.push_front({*part});
    }
    std::vector<Switch> gained = parts_of(best_.remedy);
    std::erase_if(gained, [&](Switch purpose) { return std::ranges::count(before, purpose) > 0; });
    if (gained.size() > 1) bundled.insert(bundled.end(), gained.begin(), gained.end());
    note(trial);
  }
  for (const Switch purpose : parts_of(best_.remedy)) {
    const Remedy rest = without(best_.remedy, purpose);
    if (std::ranges::count(bundled, purpose) == 0 || !differ(rest, {}) || !may_start(rest, 0)) continue;
    Remedy part;
    std::ranges::copy_if(best_.remedy.add_flags, std::back_inserter(part.add_flags),
                         [&](const Flag& flag) { return flag.purpose == purpose; });
    note(leave_out(part, rest));
  }
  confirm(tuning);
  tuning.was_interrupted = interruptions_.asked_to_stop();
  return tuning;
}

}  // namespace loopglass::tune
