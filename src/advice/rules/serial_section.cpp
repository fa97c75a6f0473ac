#include "advice/rules.h"

#include <algorithm>

namespace loopglass::advice {
namespace {

constexpr double least_share_of_run = 0.03;
/// Starting and joining the threads, and their uneven finish, cost the rest.
constexpr double parallel_efficiency = 0.95;

unsigned team_size(const HotCode& code) {
  const profile::Thread& leader = code.profile.threads[code.timing.by_thread.front().thread];
  const auto threads = std::ranges::count_if(code.profile.threads, [&](const profile::Thread& thread) {
    return thread.pid == leader.pid && thread.host == leader.host && thread.rank == leader.rank;
  });
  return std::min<unsigned>(threads, code.profile.run->hosts[leader.host].logical_cpus);
}

}  // namespace

Finding serial_section(const HotCode& code, const Forecast& forecast) {
  const std::optional<profile::Parallelism>& whole = code.profile.parallelism;
  const double seconds = code.timing.times.max_thread_time_s;
  if (!whole || code.timing.by_thread.empty() ||
      seconds < least_share_of_run * code.profile.run->max_thread_cpu_time_s)
    return std::nullopt;
  if (std::ranges::none_of(whole->serial_functions,
                           [&](const auto& serial) { return serial.first == code.function.id; }))
    return std::nullopt;
  const unsigned threads = team_size(code);
  if (threads < 2) return std::nullopt;

  Proposal proposal{
      .title = "Run the serial section on all threads",
      .evidence = fmt::format("One thread runs it for {:.2f} s while the other {} idle.", seconds,
                              threads == 2 ? "is" : fmt::format("{} are", threads - 1))};
  if (code.is_users() && code.loop != nullptr && !code.loop->parent &&
      code.carried() == dataflow::Carried::recurrence) {
    proposal.cure =
        "Its iterations depend on each other, so it needs another algorithm, or other work for the idle "
        "threads.";
    return proposal;
  }
  proposal.cure =
      code.is_users() && code.loop != nullptr
          ? fmt::format("If the iterations of its outermost loop are independent, put `{}` before that loop.",
                        code.toolchain.openmp_directive(""))
          : "Let each thread make the call for its own part of the data.";
  proposal.speedup = 1 + (forecast.thread_scaling(threads) - 1) * parallel_efficiency;
  proposal.is_ceiling = forecast.gives_ceilings();
  return proposal;
}

}  // namespace loopglass::advice
