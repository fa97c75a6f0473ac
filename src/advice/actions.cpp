#include "advice/actions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "advice/page_faults.h"
#include "advice/phrases.h"
#include "analysis/profile/places.h"
#include "support/text.h"

namespace loopglass::advice {
namespace {

constexpr std::size_t most_actions = 10;
constexpr std::size_t most_places_named = 4;
constexpr double least_saving_share = 0.005;
/// Advice with no figure is ranked as if it saved this share of its code's time.
constexpr double assumed_saving_share = 0.04;

struct Member {
  const Recommendation* advice = nullptr;
  const profile::Loop* loop = nullptr;  // Null for a function's code outside loops.
  const profile::Function* function = nullptr;

  double time_s() const {
    return (loop != nullptr ? *loop->timing : *function->outside_loops).times.max_thread_time_s;
  }
  double rank_s() const { return advice->seconds_saved.value_or(assumed_saving_share * time_s()); }
};

std::string place_of(const profile::Profile& profile, const Member& member) {
  if (member.loop != nullptr) return users_location_of(profile, *member.loop);
  const profile::Function& function = *member.function;
  return is_library_code(profile, function, function) && !function.called_from.empty()
             ? location_of(function.called_from.front())
             : function.name;
}

using Changes = std::map<std::string_view, std::vector<Member>>;

/// Whether `wider` has all the flags of `narrower`, and more.
bool includes_flags(const Recommendation& wider, const Recommendation& narrower) {
  const auto is_included = [&](const std::string& flag) {
    return std::ranges::find(wider.flags, flag) != wider.flags.end();
  };
  return !narrower.flags.empty() && wider.flags.size() > narrower.flags.size() &&
         std::ranges::all_of(narrower.flags, is_included);
}

bool risks_results(const Recommendation& advice) {
  constexpr std::array risky = {"-ffast-math",      "-ffinite-math-only", "-freciprocal-math",
                                "-fveclib=libmvec", "-fp-model=fast",     "-no-prec-div"};
  return std::ranges::find_first_of(advice.flags, risky) != advice.flags.end();
}

/// A set of flags also gains what each of its subsets does. A subset stays an action only as the safer
/// choice.
Changes fold_flag_sets(const Changes& changes) {
  Changes folded = changes;
  for (const auto& [wider_title, wider] : changes) {
    for (const auto& [title, narrower] : changes) {
      const auto target = folded.find(wider_title);
      if (target == folded.end() || !includes_flags(*wider.front().advice, *narrower.front().advice))
        continue;
      for (const Member& member : narrower) {
        const auto is_same_code = [&](const Member& other) {
          return other.loop == member.loop && other.function == member.function;
        };
        if (std::ranges::none_of(target->second, is_same_code)) target->second.push_back(member);
      }
      if (risks_results(*wider.front().advice) == risks_results(*narrower.front().advice))
        folded.erase(title);
    }
  }
  return folded;
}

/// Flags that make vectors cheaper also put a vector version, and its tests, before loops too short to use
/// it.
std::string short_loop_warning(const profile::Profile& profile, const Recommendation& advice) {
  constexpr std::array vectorizing = {"-O3", "-march=native", "-mcpu=native", "-xHost"};
  constexpr double fewest_trips_for_vectors = 4;
  constexpr double least_coverage_pct = 5;
  if (std::ranges::find_first_of(advice.flags, vectorizing) == advice.flags.end()) return "";
  const auto hurt = std::ranges::find_if(profile.loops, [&](const profile::Loop& loop) {
    return loop.is_innermost() && loop.parent && loop.source && loop.observed && loop.observed->trip_count &&
           *loop.observed->trip_count * loop.quality->elements_per_iteration.value_or(1) <
               fewest_trips_for_vectors &&
           loop.version == quality::Version::main && loop.timing->times.coverage_pct >= least_coverage_pct;
  });
  if (hurt == profile.loops.end()) return "";
  return fmt::format(
      " The loop at {} is too short for vectors and may get slower, so try its file without the change.",
      users_location_of(profile, *hurt));
}

/// The flags that later members need with the edit, and the first does not.
std::string further_flags(const profile::Profile& profile, std::span<const Member> members) {
  std::vector<std::string> named = members.front().advice->flags_with_edit;
  std::string sentences;
  for (const Member& member : members) {
    std::vector<std::string> flags;
    for (const std::string& flag : member.advice->flags_with_edit) {
      if (std::ranges::count(named, flag) == 0) flags.push_back(named.emplace_back(flag));
    }
    if (!flags.empty())
      sentences += fmt::format(" {} needs `{}` too.", place_of(profile, member), join(flags, " "));
  }
  return sentences;
}

/// The first member's advice names the change.
Action join_members(const profile::Profile& profile, std::span<const Member> members) {
  const Recommendation& first = *members.front().advice;
  Action action{.rule = first.rule};
  std::vector<std::string> places;
  double ceiling_s = 0;
  for (const Member& member : members) {
    if (const std::optional<double> saved = member.advice->seconds_saved) {
      action.seconds_saved = action.seconds_saved.value_or(0) + *saved;
      if (member.advice->is_ceiling) ceiling_s += *saved;
    }
    if (member.loop != nullptr) action.loops.push_back(member.loop->id);
    if (member.loop == nullptr) action.functions.push_back(member.function->id);
    if (std::string place = place_of(profile, member); std::ranges::find(places, place) == places.end())
      places.push_back(std::move(place));
  }
  action.is_ceiling = ceiling_s > 0.1 * action.seconds_saved.value_or(0);

  if (places.size() == 1) {
    action.title = fmt::format("{}: {}", first.title, places.front());
    action.text = first.text() + further_flags(profile, members) + short_loop_warning(profile, first);
    return action;
  }
  action.title = fmt::format("{}: {} places", first.title, places.size());
  std::vector<std::string> others(places.begin() + 1,
                                  places.begin() + std::min(places.size(), most_places_named));
  if (places.size() > most_places_named)
    others.push_back(fmt::format("{} more", places.size() - most_places_named));
  action.text = fmt::format("{}: {} It also helps {}.{}{}", places.front(), first.text(), listed(others),
                            further_flags(profile, members), short_loop_warning(profile, first));
  return action;
}

void add_program_speedup(Action& action, double wall_time_s) {
  // Each loop's slowest thread may be another, so their savings could add up to more than the run.
  action.seconds_saved = std::min(*action.seconds_saved, 0.98 * wall_time_s);
  action.program_speedup = wall_time_s / (wall_time_s - *action.seconds_saved);
}

}  // namespace

std::vector<Action> rank_actions(const profile::Profile& profile, const Advice& advice) {
  Changes by_change;
  for (const profile::Loop& loop : profile.loops) {
    const std::vector<Recommendation>& all = advice.loops[loop.id].recommendations;
    for (const Recommendation& one : all) {
      // Advice with no figure is an action only for code that has nothing better.
      if (one.seconds_saved || &one == all.data())
        by_change[one.title].push_back({&one, &loop, &profile.functions[loop.function]});
    }
  }
  for (const profile::Function& function : profile.functions) {
    for (const Recommendation& one : advice.functions[function.id].recommendations)
      by_change[one.title].push_back({&one, nullptr, &function});
  }

  for (auto& [title, members] : by_change) std::ranges::stable_sort(members, std::greater(), &Member::rank_s);

  std::vector<std::pair<double, Action>> ranked;
  for (const auto& [title, members] : fold_flag_sets(by_change)) {
    double rank_s = 0;
    for (const Member& member : members) rank_s += member.rank_s();
    if (rank_s >= least_saving_share * profile.run->max_thread_cpu_time_s)
      ranked.emplace_back(rank_s, join_members(profile, members));
  }
  if (std::optional<Action> action = keep_freed_memory(profile))
    ranked.emplace_back(*action->seconds_saved, *action);
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<Action> actions;
  for (auto& [rank_s, action] : ranked) {
    if (action.seconds_saved) add_program_speedup(action, profile.run->wall_time_s);
    if (actions.size() < most_actions) actions.push_back(std::move(action));
  }
  return actions;
}

}  // namespace loopglass::advice
