#include "analysis/profile/timing.h"

#include <algorithm>
#include <cmath>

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

void add_spread(Timing& timing, std::span<const Thread> threads) {
  const std::span<const ThreadTime> times = timing.by_thread;
  if (times.empty()) return;
  double sum_s = 0;
  double max_s = 0;
  for (const ThreadTime& time : times) {
    sum_s += time.time_s;
    max_s = std::max<double>(max_s, time.time_s);
  }
  if (sum_s <= 0) return;
  const double mean_s = sum_s / static_cast<double>(times.size());
  timing.speedup_if_balanced = max_s / mean_s;
  if (times.size() == 1) {
    timing.deviation_coverage_pct = timing.deviation_wall_time_s = 0;
    return;
  }
  timing.deviation_wall_time_s = deviation(times, [](ThreadTime time) -> double { return time.time_s; });
  timing.deviation_coverage_pct =
      deviation(times, [&](ThreadTime time) { return 100 * time.time_s / threads[time.thread].cpu_time_s; });
  const double samples_per_s = static_cast<double>(timing.samples) / timing.times.cpu_time_s;
  timing.imbalance_is_noise =
      explained_by_sampling(max_s * samples_per_s, mean_s * samples_per_s, times.size());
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
    sum.kernel_time_s += part->kernel_time_s;
    if (!part->by_thread.empty()) sum.by_thread = add_by_thread(sum.by_thread, part->by_thread);
    for (std::size_t i = 0; i < part->events.size(); ++i) sum.events[i] += part->events[i];
  }
  for (const ThreadTime& time : sum.by_thread)
    times.max_thread_time_s = std::max<double>(times.max_thread_time_s, time.time_s);
  if (!sum.by_thread.empty()) sum.threads = sum.by_thread.size();
  sum.elapsed_s = times.max_thread_time_s;
  sum.concurrent_threads = sum.threads;
  sum.max_thread_time_pct = 100 * times.max_thread_time_s / run.wall_time_s;
  add_spread(sum, threads);
  return sum;
}

}  // namespace loopglass::profile
