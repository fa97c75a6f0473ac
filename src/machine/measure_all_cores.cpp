#include <sched.h>

#include <barrier>
#include <future>

#include "machine/measure.h"
#include "machine/timing.h"
#include "support/error.h"

namespace loopglass::machine {
namespace {

/// Each figure is the best of this many windows, in which all the threads do the same.
constexpr int windows = 4;
constexpr double window_s = 4e-3;
constexpr std::uint64_t peak_rounds = 20000;

/// The peak, then a triad's and a read's bandwidth in each level.
using Rates = std::vector<double>;

void bind_to(unsigned cpu) {
  std::vector<cpu_set_t> sets(cpu / CPU_SETSIZE + 1);
  const std::size_t bytes = sets.size() * sizeof(cpu_set_t);
  CPU_SET_S(cpu, bytes, sets.data());
  sched_setaffinity(0, bytes, sets.data());  // If this is refused, the scheduler spreads the threads itself.
}

std::vector<Rates> rates_of_thread(const HostKernels& kernels, std::span<const std::size_t> sets,
                                   std::barrier<>& start) {
  const Buffer buffer(sets.back());
  ProbeScratch scratch;
  std::vector<Rates> by_window(windows);
  for (int window = 0; window < windows; ++window) {
    Rates& rates = by_window[window];
    start.arrive_and_wait();
    const double peak_s = best_seconds_of(window_s, [&] { kernels.peak(peak_rounds, &scratch); });
    rates.push_back(kernels.peak_flops * peak_rounds * operations_per_round / peak_s);
    for (const std::size_t bytes : sets) {
      for (const auto measure : {triad_bytes_per_s, read_bytes_per_s}) {
        start.arrive_and_wait();
        rates.push_back(measure(kernels, buffer.part(bytes, window, windows), window_s));
      }
    }
  }
  return by_window;
}

}  // namespace

void measure_all_cores(const HostKernels& kernels, const Topology& topology, Calibration& calibration) {
  const auto cores = static_cast<unsigned>(topology.cores.size());
  const std::vector<std::size_t> sets = working_sets(topology, cores, available_memory_bytes());
  std::barrier start(cores);
  std::vector<std::future<std::vector<Rates>>> threads;
  const auto run_on = [&](unsigned cpu) {
    try {
      bind_to(cpu);
      return rates_of_thread(kernels, sets, start);
    } catch (...) {
      start.arrive_and_drop();  // Or the others would wait for ever.
      throw;
    }
  };
  try {
    for (const unsigned cpu : topology.cores) threads.push_back(std::async(std::launch::async, run_on, cpu));
  } catch (const std::system_error& error) {
    for (std::size_t missing = threads.size(); missing < cores; ++missing) start.arrive_and_drop();
    for (const auto& thread : threads) thread.wait();
    fail("Cannot start a thread on each of {} cores: {}. Raise `ulimit -u`, or use fewer with taskset.",
         cores, error.what());
  }

  for (const auto& thread : threads) thread.wait();
  std::vector<Rates> sums(windows, Rates(1 + 2 * sets.size()));
  for (auto& thread : threads) {
    const std::vector<Rates> own = thread.get();
    for (int window = 0; window < windows; ++window)
      std::ranges::transform(sums[window], own[window], sums[window].begin(), std::plus{});
  }
  for (const Rates& sum : sums) {
    calibration.all_cores_flops_per_s = std::max(calibration.all_cores_flops_per_s, sum[0]);
    for (std::size_t index = 0; index < sets.size(); ++index) {
      MemoryLevel& level = calibration.levels[index];
      level.all_cores_bytes_per_s = std::max(level.all_cores_bytes_per_s, sum[1 + 2 * index]);
      level.all_cores_read_bytes_per_s = std::max(level.all_cores_read_bytes_per_s, sum[2 + 2 * index]);
    }
  }
}

}  // namespace loopglass::machine
