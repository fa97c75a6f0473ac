#include "collect/import/perf_timing.h"

#include <linux/perf_event.h>

#include <algorithm>

#include "support/error.h"

namespace loopglass::import {
namespace {

constexpr double ns_per_s = 1e9;

bool is_clock(const PerfEvent& event) {
  return event.type == PERF_TYPE_SOFTWARE &&
         (event.config == PERF_COUNT_SW_CPU_CLOCK || event.config == PERF_COUNT_SW_TASK_CLOCK);
}

/// "cpu_core" of "cpu_core/cycles/u"; empty for "cycles:u".
std::string_view unit_of(const PerfEvent& event) {
  const std::size_t slash = event.name.find('/');
  return std::string_view(event.name).substr(0, slash == std::string::npos ? 0 : slash);
}

bool is_cycles(const PerfEvent& event) {
  constexpr std::uint64_t ibs_counts_operations = 1U << 19;
  if (event.type == PERF_TYPE_HARDWARE) {
    const auto which = static_cast<std::uint32_t>(event.config);
    return which == PERF_COUNT_HW_CPU_CYCLES || which == PERF_COUNT_HW_REF_CPU_CYCLES;
  }
  const std::string_view unit = unit_of(event);
  if (unit == "ibs_op") return (event.config & ibs_counts_operations) == 0;
  std::string_view name = std::string_view(event.name).substr(unit.empty() ? 0 : unit.size() + 1);
  name = name.substr(0, name.find_first_of(",/:"));
  return name == "cycles" || name == "cpu-cycles" || name == "cpu_cycles" || name == "ref-cycles";
}

/// A CPU with several kinds of core has an event for each. 0 for an event of all cores.
std::uint64_t kind_of_core(const PerfEvent& event) {
  if (event.type == PERF_TYPE_HARDWARE) return event.config >> 32;
  return unit_of(event).starts_with("cpu_") || unit_of(event).starts_with("armv") ? event.type : 0;
}

struct EventSamples {
  std::uint64_t count = 0;
  double periods = 0;
  std::vector<double> ns_per_count;  // Between two samples of one thread.
  std::unordered_map<std::uint32_t, std::uint64_t> last_ns_by_thread;

  void add(const sample::Observation& sample, std::uint64_t period) {
    constexpr std::size_t most_intervals = 1'000'000;
    ++count;
    periods += static_cast<double>(period);
    const std::uint64_t last_ns = std::exchange(last_ns_by_thread[sample.tid], sample.time_ns);
    if (last_ns != 0 && last_ns < sample.time_ns && period != 0 && ns_per_count.size() < most_intervals)
      ns_per_count.push_back(static_cast<double>(sample.time_ns - last_ns) / static_cast<double>(period));
  }
};

/// A thread mostly runs on from one sample to the next, so the median leaves out its sleeps.
double ns_per_cycle(EventSamples& samples, const std::string& name) {
  std::vector<double>& ratios = samples.ns_per_count;
  if (ratios.empty())
    fail("{} has too few timed samples to turn cycles into seconds. Record with `-e cpu-clock`.", name);
  const auto middle = ratios.begin() + static_cast<std::ptrdiff_t>(ratios.size() / 2);
  std::nth_element(ratios.begin(), middle, ratios.end());
  return *middle;
}

std::uint64_t default_period(const PerfEvent& event) {
  return is_clock(event) && event.frequency_hz != 0 ? 1'000'000'000 / event.frequency_hz : event.period;
}

/// The first clock; or else the first cycles, and those of the other kinds of core.
std::vector<std::size_t> time_events(const std::vector<PerfEvent>& events,
                                     const std::vector<EventSamples>& samples) {
  std::vector<std::size_t> cycles;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (samples[i].count == 0) continue;
    if (is_clock(events[i])) return {i};
    const auto same_cores = [&](std::size_t other) {
      const std::uint64_t kind = kind_of_core(events[i]);
      return kind == 0 || kind_of_core(events[other]) == 0 || kind_of_core(events[other]) == kind;
    };
    if (is_cycles(events[i]) && std::ranges::none_of(cycles, same_cores)) cycles.push_back(i);
  }
  return cycles;
}

}  // namespace

std::uint64_t EventUse::weight(std::uint64_t period) const {
  constexpr double largest = 1e15;
  return static_cast<std::uint64_t>(
      std::min(static_cast<double>(period != 0 ? period : default_period) * weight_per_count, largest));
}

PerfTiming survey_timing(const PerfFile& file, const std::string& name) {
  const std::vector<PerfEvent>& events = file.events();
  std::vector<EventSamples> samples(events.size());
  PerfTiming timing;
  const auto damage = file.for_each_observation([&](const sample::Observation& observation,
                                                    std::size_t event) {
    // What perf describes by itself, before the program starts, has no time.
    if (timing.begin_ns == 0) timing.begin_ns = observation.time_ns;
    timing.end_ns = std::max(timing.end_ns, observation.time_ns);
    if (const auto* sample = std::get_if<sample::SampleTaken>(&observation.what))
      samples[event].add(observation, sample->weight != 0 ? sample->weight : default_period(events[event]));
  });

  const std::vector<std::size_t> timed = time_events(events, samples);
  if (timed.empty())
    fail("{} has no samples of cpu-clock, task-clock or cycles. {}", name,
         damage.value_or("Record one of them with `perf record -e`."));
  for (std::size_t i = 0; i < events.size(); ++i) {
    EventUse& use = timing.uses.emplace_back(EventUse{.default_period = default_period(events[i])});
    if (std::ranges::count(timed, i) != 0) {
      if (is_cycles(events[i])) use.weight_per_count = ns_per_cycle(samples[i], name);
    } else if (samples[i].count > 0) {
      use.metric = timing.metrics.size();
      timing.metrics.push_back(experiment::Metric::event(events[i].name));
    }
  }

  const std::size_t first = timed.front();
  const double sampled_ns = std::max(samples[first].periods * timing.uses[first].weight_per_count, 1.0);
  timing.hz = static_cast<std::uint32_t>(
      std::clamp(static_cast<double>(samples[first].count) * ns_per_s / sampled_ns + 0.5, 1.0, ns_per_s));
  timing.from_cycles = is_cycles(events[first]);
  timing.excludes_kernel = events[first].excludes_kernel;
  timing.has_call_paths =
      (events[first].layout.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) != 0;
  return timing;
}

}  // namespace loopglass::import
