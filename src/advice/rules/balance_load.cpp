#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {

Finding balance_load(const HotCode& code, const Forecast& /*forecast*/) {
  const profile::Timing& timing = code.timing;
  const std::optional<profile::Parallelism>& whole = code.profile.parallelism;
  if (timing.by_thread.size() < 2 || timing.imbalance_is_noise || !whole) return std::nullopt;
  // Threads that make up for it in other code do not wait.
  if (whole->speedup_if_balanced.value_or(1) < 1.02 &&
      whole->spinning_s + whole->off_cpu_s < 0.1 * whole->work_s)
    return std::nullopt;

  const auto [least, most] = std::ranges::minmax(timing.by_thread, {}, &profile::ThreadTime::time_s);
  const profile::Thread& slowest = code.profile.threads[most.thread];
  const bool between_ranks = slowest.rank != code.profile.threads[least.thread].rank;
  const std::string who = between_ranks ? fmt::format("Rank {}", slowest.rank.value_or(0))
                                        : fmt::format("Thread {}", slowest.number);
  return Proposal{.title = between_ranks ? "Share the work evenly between the ranks"
                                         : "Share the work evenly between the threads",
                  .evidence = fmt::format(
                      "{} spends {:.2f} s here, and the mean of {} is {:.2f} s, so the others wait for it.",
                      who, most.time_s, timing.by_thread.size(), most.time_s / *timing.speedup_if_balanced),
                  .cure = between_ranks ? "Divide the domain by the cost of its parts, not by their number."
                                        : "Give the threads equal work. For an OpenMP loop whose iterations "
                                          "differ in cost, add `schedule(dynamic)` or `schedule(guided)`.",
                  .speedup = timing.speedup_if_balanced};
}

}  // namespace loopglass::advice
