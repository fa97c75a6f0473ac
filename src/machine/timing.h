#pragma once

#include <algorithm>
#include <ctime>

namespace loopglass::machine {

inline double now_s(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// The time that this thread spent on `work`. A short trial is timed by the finer wall clock: if it was
/// interrupted, it will not be the best of its kind.
template <class Work>
double seconds_of(Work&& work) {
  const double cpu_start_s = now_s(CLOCK_THREAD_CPUTIME_ID);
  const double start_s = now_s();
  work();
  const double wall_s = std::max(now_s() - start_s, 1e-9);
  if (wall_s < 1e-3) return wall_s;
  const double cpu_s = now_s(CLOCK_THREAD_CPUTIME_ID) - cpu_start_s;
  return cpu_s > 0 ? std::min(cpu_s, wall_s) : wall_s;
}

/// The best of the trials that fit in `budget_s`, and of two at least: a neighbour only ever adds time.
template <class Work>
double best_seconds_of(double budget_s, Work&& work) {
  const double end_s = now_s() + budget_s;
  double best_s = seconds_of(work);
  do best_s = std::min(best_s, seconds_of(work));
  while (now_s() < end_s);
  return best_s;
}

/// `best` is 0 until something is measured.
inline void keep_least(double& best, double measured) {
  best = best == 0 ? measured : std::min(best, measured);
}

}  // namespace loopglass::machine
