#include "analysis/profile/timing.h"

#include <algorithm>
#include <cmath>

#include "analysis/profile/team.h"

namespace loopglass::profile {
namespace {

template <class Read>
double deviation(std::span<const ThreadTime> times, Read read) {
  const auto count = static_cast<double>(times.size());
  double mean = 0;
  for (const ThreadTime& time : times) mean += read(time) / count;
  double squares = 0;
  for (const ThreadTime& time : times) squares += std::pow(read(time) - mean, 2);
  return std::sqrt(squares / (count - 1));
}

std::uint32_t count_recordings(std::span<const ThreadTime> times, std::span<const Thread> threads) {
  std::uint32_t count = 1;
  for (std::size_t i = 1; i < times.size(); ++i)
    count += threads[times[i].thread].recording != threads[times[i - 1].thread].recording ? 1 : 0;
  return count;
}

/// The elapsed time is the largest of three lower bounds: the longest thread's time, the normalized time, and
/// the CPU time shared evenly among the most threads that ran the code at once. Recordings are of ranks,
/// which run side by side.
void add_overlap(Timing& timing, double sum_s, std::span<const Thread> threads, double wall_time_s) {
  const std::span<const ThreadTime> times = timing.by_thread;
  const std::uint32_t recordings = count_recordings(times, threads);
  const double normalized_s = timing.company.normalized_time_s / recordings;
  std::vector<const Thread*> runners(times.size());
  std::ranges::transform(times, runners.begin(), [&](ThreadTime time) { return &threads[time.thread]; });
  std::uint32_t at_once = most_at_once(runners).value_or(0);
  if (at_once == 0) at_once = normalized_s > 0 ? std::lround(sum_s / normalized_s) : times.size();
  if (timing.company.most_active_threads > 0)
    at_once = std::min(at_once, timing.company.most_active_threads * recordings);
  timing.concurrent_threads = std::clamp<std::uint32_t>(at_once, 1, times.size());
  const double bound_s = std::max(normalized_s, sum_s / timing.concurrent_threads);
  timing.elapsed_s = std::max(timing.elapsed_s, std::min(bound_s, wall_time_s));
}

void add_imbalance(Timing& timing, double sum_s, double max_s) {
  const std::size_t threads = timing.by_thread.size();
  const std::uint32_t at_once = timing.concurrent_threads;
  const double mean_s = sum_s / at_once;
  const double longest_s = at_once == threads ? max_s : std::max(timing.elapsed_s, mean_s);
  timing.speedup_if_balanced = at_once == 1 ? 1 : longest_s / mean_s;
  if (at_once == 1) return;
  const double samples_per_s = static_cast<double>(timing.samples) / timing.times.cpu_time_s;
  // Where threads follow one another, each start and end is known to a sample.
  const double unsure_samples = at_once == threads ? 0 : 2.0 * static_cast<double>(threads) / at_once;
  timing.imbalance_is_noise =
      explained_by_sampling(longest_s * samples_per_s - unsure_samples, mean_s * samples_per_s, at_once);
}

}  // namespace

std::vector<ThreadTime> add_by_thread(std::span<const ThreadTime> left, std::span<const ThreadTime> right) {
  std::vector<ThreadTime> merged(left.size() + right.size());
  std::ranges::merge(left, right, merged.begin(), {}, &ThreadTime::thread, &ThreadTime::thread);
  std::size_t size = 0;
  for (const ThreadTime time : merged) {
    if (size > 0 && merged[size - 1].thread == time.thread) {
      merged[size - 1].time_s += time.time_s;
    } else {
      merged[size++] = time;
    }
  }
  merged.resize(size);
  return merged;
}

void add_spread(Timing& timing, std::span<const Thread> threads, double wall_time_s) {
  timing.elapsed_s = timing.times.max_thread_time_s;
  timing.concurrent_threads = timing.threads;
  const std::span<const ThreadTime> times = timing.by_thread;
  double sum_s = 0;
  double max_s = 0;
  for (const ThreadTime& time : times) {
    sum_s += time.time_s;
    max_s = std::max<double>(max_s, time.time_s);
  }
  if (sum_s <= 0) return;
  if (times.size() == 1) {
    timing.speedup_if_balanced = 1;
    timing.deviation_coverage_pct = timing.deviation_wall_time_s = 0;
    return;
  }
  add_overlap(timing, sum_s, threads, wall_time_s);
  add_imbalance(timing, sum_s, max_s);
  timing.deviation_wall_time_s = deviation(times, [](ThreadTime time) -> double { return time.time_s; });
  timing.deviation_coverage_pct =
      deviation(times, [&](ThreadTime time) { return 100 * time.time_s / threads[time.thread].cpu_time_s; });
}

bool explained_by_sampling(double max_samples, double mean_samples, std::size_t threads) {
  // Bernstein's bound on a Poisson count, set so that one of the threads passes it in 1 run of 20 at most.
  const double surprise = std::log(static_cast<double>(threads) * 20);
  return max_samples <= mean_samples + std::sqrt(2 * mean_samples * surprise) + surprise / 3;
}

Timing sum_of(std::span<const Timing* const> parts, const Run& run, std::span<const Thread> threads) {
  Timing sum;
  TimeColumns& times = sum.times;
  sum.events.resize(run.events.size());
  for (const Timing* part : parts) {
    times.coverage_pct += part->times.coverage_pct;
    times.wall_time_s += part->times.wall_time_s;
    times.cpu_time_s += part->times.cpu_time_s;
    times.max_thread_time_s = std::max(times.max_thread_time_s, part->times.max_thread_time_s);
    sum.samples += part->samples;
    sum.threads = std::max(sum.threads, part->threads);
    sum.company += part->company;
    sum.kernel_time_s += part->kernel_time_s;
    if (!part->by_thread.empty()) sum.by_thread = add_by_thread(sum.by_thread, part->by_thread);
    for (std::size_t i = 0; i < part->events.size(); ++i) sum.events[i] += part->events[i];
  }
  for (const ThreadTime& time : sum.by_thread)
    times.max_thread_time_s = std::max<double>(times.max_thread_time_s, time.time_s);
  if (!sum.by_thread.empty()) sum.threads = sum.by_thread.size();
  sum.max_thread_time_pct = 100 * times.max_thread_time_s / run.wall_time_s;
  add_spread(sum, threads, run.wall_time_s);
  return sum;
}

}  // namespace loopglass::profile
