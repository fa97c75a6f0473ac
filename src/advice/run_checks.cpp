#include "advice/run_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "advice/page_faults.h"
#include "advice/toolchain.h"
#include "support/text.h"

namespace loopglass::advice {
namespace {

using profile::Category;
using profile::Profile;
using Check = std::string;  // Empty if all is well.

constexpr std::uint64_t fewest_trusted_samples = 300;

/// The threads that live through most of the run, on the host that has most of them.
std::pair<unsigned, const experiment::Host*> busiest_host(const Profile& profile) {
  std::vector<unsigned> threads(profile.run->hosts.size());
  for (const profile::Thread& thread : profile.threads)
    threads[thread.host] += thread.lifetime_s > profile.run->wall_time_s / 2 ? 1 : 0;
  const auto most = std::ranges::max_element(threads);
  return {*most, &profile.run->hosts[most - threads.begin()]};
}

Check too_short(const Profile& profile) {
  const std::uint64_t samples = profile.run->samples;
  if (samples == 0)
    return "The run has no samples: the program used less CPU time than one sampling period. Give it more "
           "work, or raise --hz.";
  if (samples >= fewest_trusted_samples) return {};
  return fmt::format(
      "With {}, the run is too short to trust: a share of 10% is only known to {:.0f} points. Run for a few "
      "seconds, or raise --hz.",
      counted_noun(samples, "sample"), std::min(100.0, 200 * std::sqrt(0.09 / static_cast<double>(samples))));
}

Check generic_build(const Profile& profile) {
  double generic_pct = 0;
  std::string flag;
  for (const profile::Function& function : profile.functions) {
    if (!function.code || !function.unit || function.category != Category::exe ||
        function.timing->times.coverage_pct < 1)
      continue;
    const std::string missing =
        Toolchain(function, *function.code->module->cpu).flags_for({Switch::native_cpu});
    if (missing.empty()) continue;
    generic_pct += function.timing->times.coverage_pct;
    flag = missing;
  }
  if (generic_pct < 20) return {};
  return fmt::format(
      "{:.0f}% of the time is in code that was not built for this CPU ({}), so it cannot use its newer "
      "instructions. `{}` allows them.",
      generic_pct, profile.cpu->name(), flag);
}

Check placement(const Profile& profile) {
  const auto [threads, host] = busiest_host(profile);
  const unsigned cpus = profile.run->header.rank ? host->logical_cpus : host->allowed_cpus;
  if (cpus > 0 && threads > cpus) {
    return fmt::format("{} threads ran on {}, so they took turns. Use no more threads and ranks than cores.",
                       threads, counted_noun(cpus, "CPU"));
  }
  const auto roams = [&, cpus = host->logical_cpus](const profile::Thread& thread) {
    return cpus > 1 && thread.allowed_cpus >= cpus;
  };
  if (threads < 2 || !std::ranges::all_of(profile.threads, roams)) return {};
  return profile.run->ranks >= threads
             ? "The ranks are not bound to cores, so they may move away from their caches and memory. Use "
               "the launcher's binding, such as `--bind-to core`."
             : "The threads are not pinned, so they may move away from their caches and memory. For OpenMP, "
               "set `OMP_PROC_BIND=close` and `OMP_PLACES=cores`.";
}

Check spinning(const Profile& profile) {
  const double openmp_pct = profile.categories_pct[Category::omp];
  const double mpi_pct = profile.categories_pct[Category::mpi];
  if (openmp_pct + mpi_pct < 15) return {};
  return fmt::format(
      "{:.0f}% of the CPU time is in the {} runtime, mostly waiting. Look for imbalance, serial sections and "
      "very short parallel steps.",
      openmp_pct + mpi_pct, openmp_pct > mpi_pct ? "OpenMP" : "MPI");
}

Check blocked(const Profile& profile) {
  const profile::Run& run = *profile.run;
  const double idle_s = run.wall_time_s - run.max_thread_cpu_time_s;
  if (idle_s < 0.3 * run.wall_time_s || idle_s < 0.5 ||
      (!profile.parallelism && run.cpu_time_s > 0.7 * run.wall_time_s))
    return {};
  return fmt::format(
      "Even the busiest thread was off the CPU for {:.1f} of {:.1f} s: it waited for I/O, a lock, a sleep or "
      "a shared core. Only CPU time is sampled, so no loop shows that.",
      idle_s, run.wall_time_s);
}

Check in_kernel(const Profile& profile) {
  if (keep_freed_memory(profile)) return {};
  const double system_pct = profile.categories_pct[Category::system];
  if (system_pct < 20 || profile.run->samples < fewest_trusted_samples) return {};
  return fmt::format(
      "{:.0f}% of the CPU time is in the kernel, for system calls and page faults. `--events page-faults` "
      "shows where the faults are.",
      system_pct);
}

Check gpu(const Profile& profile) {
  return profile.run->uses_gpu ? "The program loaded a GPU's runtime. Work on the GPU is not seen, and "
                                 "waiting for it may show as time in the driver."
                               : "";
}

}  // namespace

std::vector<std::string> check_run(const Profile& profile, const Advice& advice) {
  std::vector<std::string> checks;
  for (const auto check : {too_short, generic_build, placement, spinning, blocked, in_kernel, gpu}) {
    if (Check sentence = check(profile); !sentence.empty()) checks.push_back(std::move(sentence));
  }
  if (!profile.run->counted && std::ranges::any_of(advice.actions, &Action::is_ceiling)) {
    checks.emplace_back(
        "Gains marked \"at most\" are ceilings. `--count` runs the program again to measure each loop's "
        "cycles, and turns them into forecasts.");
  }
  return checks;
}

}  // namespace loopglass::advice
