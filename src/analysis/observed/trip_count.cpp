#include "analysis/observed/trip_count.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace loopglass::observed {
namespace {

using isa::Condition;

constexpr std::size_t paths_compared = 16;
constexpr std::size_t fewest_for_statistics = 16;
constexpr std::int64_t most_plausible_trips = std::int64_t{1} << 40;
constexpr double uniform_deviation = 0.2887;  // Of a number drawn evenly from [0, 1].

/// A value in three iterations in a row.
using Series = std::array<flow::Value, 3>;

/// A difference of counters. Those that fit in 32 bits may be negative 32-bit numbers.
std::int64_t distance(flow::Value from, flow::Value to) {
  return flow::cut(to - from, to.number >> 32 == 0 ? 32 : 64, true).as_signed();
}

/// Empty unless the series is known and moves evenly.
std::optional<std::int64_t> step_of(const Series& series) {
  if (!std::ranges::all_of(series, &flow::Value::is_known)) return std::nullopt;
  const std::int64_t step = distance(series[0], series[1]);
  const bool is_even = step == distance(series[1], series[2]) && step != 0 && step < most_plausible_trips &&
                       step > -most_plausible_trips;
  return is_even ? std::optional(step) : std::nullopt;
}

/// How many more iterations run, if a comparison's difference is `now` in this one and moves by `step`.
std::optional<std::int64_t> iterations_until(Condition leaves_if, std::int64_t now, std::int64_t step) {
  if (now < -(std::int64_t{1} << 62) || now > std::int64_t{1} << 62) return std::nullopt;
  const auto until_not_negative = [](std::int64_t value, std::int64_t rise) -> std::optional<std::int64_t> {
    if (rise < 0) return std::nullopt;
    return value >= 0 ? 0 : (rise - 1 - value) / rise;
  };
  switch (leaves_if) {
    case Condition::equal:
      return now % step == 0 && now / step <= 0 ? std::optional(-now / step) : std::nullopt;
    case Condition::greater_equal:
    case Condition::above_equal: return until_not_negative(now, step);
    case Condition::greater:
    case Condition::above: return until_not_negative(now - 1, step);
    case Condition::less_equal:
    case Condition::below_equal: return until_not_negative(-now, -step);
    case Condition::less:
    case Condition::below: return until_not_negative(-now - 1, -step);
    default: return std::nullopt;
  }
}

/// The iterations from a variable's start to the first value of `series`.
std::optional<std::int64_t> iterations_since(flow::Value start, const Series& series) {
  const auto step = step_of(series);
  if (!step || !start.is_known()) return std::nullopt;
  const std::int64_t moved = distance(start, series[0]);
  if (moved < -(std::int64_t{1} << 62) || moved % *step != 0) return std::nullopt;
  const std::int64_t done = moved / *step;
  return done >= 1 && done < most_plausible_trips ? std::optional(done) : std::nullopt;
}

flow::Clobber changed_unevenly(const flow::Graph& graph, const flow::Region& region,
                               const flow::Clobber& changed, const isa::Convention& convention) {
  std::vector<flow::Evaluator> ends;
  for (const flow::Path& path : flow::choose_paths(region, paths_compared, paths_compared))
    flow::follow(flow::code_of(graph, region, path.nodes).route(), ends.emplace_back(convention));
  const auto differs = [&](const Variable& variable) {
    return std::ranges::any_of(ends, [&](const flow::Evaluator& end) {
      return variable.value(end) != variable.value(ends.front());
    });
  };
  flow::Clobber irregular;
  changed.registers.for_each([&](isa::Register reg) {
    if (differs({.reg = reg})) irregular.registers.insert(reg);
  });
  for (const isa::Access& slot : changed.frame_stores)
    if (differs({.slot = slot})) irregular.frame_stores.push_back(slot);
  return irregular;
}

/// From numbers drawn evenly between 1 and the trip count. If they thin out towards the top, the count varies
/// between entries, and their mean says more than their maximum.
std::optional<TripCount> estimate_from_spread(const std::vector<double>& positions) {
  if (positions.size() < fewest_for_statistics) return std::nullopt;
  const auto count = static_cast<double>(positions.size());
  const double largest = std::ranges::max(positions);
  double sum = 0;
  for (const double position : positions) sum += position;
  const double by_maximum = largest + std::floor(largest / count);
  const double by_mean = 2 * sum / count - 1;
  const bool is_even = by_maximum - by_mean <= 3 * 2 * uniform_deviation * by_maximum / std::sqrt(count);
  return TripCount{is_even ? by_maximum : by_mean, false};
}

/// Long entries are sampled more often, in proportion to their length; the harmonic mean undoes that.
TripCount mean_of(const std::vector<double>& totals) {
  constexpr std::size_t fewest_to_agree = 3;
  if (std::ranges::count(totals, totals.front()) == std::ssize(totals))
    return {totals.front(), totals.size() >= fewest_to_agree};
  double entries = 0;
  for (const double total : totals) entries += 1 / total;
  return {static_cast<double>(totals.size()) / entries, false, true};
}

}  // namespace

TripCounter::TripCounter(const flow::FunctionFlow& flow, const flow::Region& region, flow::Route path,
                         const isa::Convention& convention)
    : path_(path),
      tests_(dataflow::find_exit_tests(flow.graph, flow.forest.loops[*region.loop], path)),
      has_one_exit_(dataflow::has_one_exit_test(flow, region)) {
  const flow::Clobber changed =
      flow::clobber_of(flow.graph, flow.forest.loops[*region.loop].blocks, convention);
  irregular_ = changed_unevenly(flow.graph, region, changed, convention);
  for (const flow::PathCode& approach : flow::approaches_to(flow, *region.loop))
    starts_.push_back(find_start_values(approach.route(), changed, convention));
}

LoopPosition TripCounter::progress_of(const flow::Evaluator& evaluator) const {
  std::vector<flow::Evaluator> beginnings;
  std::vector<Series> differences(tests_.size());
  flow::Evaluator running = evaluator;
  for (std::size_t iteration = 0; iteration < std::tuple_size_v<Series>; ++iteration) {
    running.forget(irregular_);
    beginnings.push_back(running);
    std::size_t position = 0;
    for (std::size_t test = 0; test < tests_.size(); ++test) {
      flow::follow(path_, std::exchange(position, tests_[test].position), tests_[test].position, running);
      differences[test][iteration] = running.difference_compared_by(*path_.instructions[position]);
    }
    flow::follow(path_, position, path_.instructions.size(), running);
  }

  LoopPosition progress;
  for (std::size_t test = 0; test < tests_.size(); ++test) {
    const auto step = step_of(differences[test]);
    if (!step) continue;
    const auto left = iterations_until(tests_[test].leaves_if,
                                       (differences[test][0] - flow::known(*step)).as_signed(), *step);
    if (left && *left < progress.left.value_or(most_plausible_trips)) progress.left = left;
  }
  for (const std::vector<StartValue>& starts : starts_) {
    std::optional<std::int64_t> done;
    for (auto start = starts.begin(); start != starts.end() && !done; ++start) {
      Series series;
      std::ranges::transform(beginnings, series.begin(),
                             [&](const auto& at) { return start->variable.value(at); });
      done = iterations_since(start->value(evaluator), series);
    }
    // Nothing says which way the loop was entered, so all must agree.
    if (!done || (progress.done && progress.done != done)) return {.left = progress.left};
    progress.done = done;
  }
  return progress;
}

bool TripCounter::runs_to_its_bound(std::span<const LoopPosition> snapshots) const {
  if (has_one_exit_) return true;
  double count = 0;
  double shares_done = 0;
  for (const auto& [done, left] : snapshots) {
    if (!done || !left) continue;
    count += 1;
    shares_done += (static_cast<double>(*done) - 0.5) / static_cast<double>(*done + *left);
  }
  return count >= 4 && shares_done / count >= 0.5 - 2 * uniform_deviation / std::sqrt(count);
}

std::optional<TripCount> TripCounter::estimate(std::span<const LoopPosition> snapshots) const {
  const bool is_bounded = runs_to_its_bound(snapshots);
  std::vector<double> from_start;
  std::vector<double> from_end;
  std::vector<double> totals;
  for (const auto& [done, left] : snapshots) {
    if (done) from_start.push_back(static_cast<double>(*done));
    if (left && is_bounded) from_end.push_back(static_cast<double>(*left + 1));
    if (done && left && is_bounded) totals.push_back(static_cast<double>(*done + *left));
  }
  const auto by_spread = estimate_from_spread(from_start.size() > from_end.size() ? from_start : from_end);
  if (totals.empty()) return by_spread;
  // A handful of entries may be unlike the rest.
  const TripCount by_totals = mean_of(totals);
  const bool is_untypical = totals.size() < fewest_for_statistics / 2 && by_spread &&
                            std::abs(by_totals.iterations / by_spread->iterations - 1) > 0.25;
  return is_untypical ? TripCount{by_spread->iterations, by_spread->is_exact, by_totals.varies} : by_totals;
}

}  // namespace loopglass::observed
