#include "collect/sample/diagnosis.h"

#include <unistd.h>

#include "collect/launch/proc.h"
#include "collect/sample/events.h"
#include "collect/sample/perf_sampler.h"
#include "collect/sample/ring_shapes.h"
#include "collect/sample/running_program.h"
#include "collect/sample/timer_sampler.h"
#include "support/cpus.h"
#include "support/error.h"
#include "support/text.h"

namespace loopglass::sample {
namespace {

Capability perf_events() {
  try {
    open_perf_sampler(::getpid(), {.cpus = reachable_cpus()}, {});
    return {"perf events", true,
            fmt::format("Used by default, at up to {} Hz.",
                        launch::kernel_setting("perf_event_max_sample_rate").value_or(0))};
  } catch (const Error& error) {
    return {"perf events", false, fmt::format("Not usable: {}", error.what())};
  }
}

Capability timer(bool has_perf) {
  try {
    launch::Environment unused;
    open_timer_sampler({.cpus = online_cpus()}, unused);
    return {"timer", true,
            fmt::format("{}, at up to {} Hz (the kernel's tick), for dynamically linked programs.",
                        has_perf ? "Used with --sampler timer" : "Used by default", kernel_tick_hz())};
  } catch (const Error& error) {
    return {"timer", false, error.what()};
  }
}

Capability kernel_samples() {
  if (can_sample(cpu_clock(true)))
    return {"kernel samples", true, "Time in the kernel is traced to the code that caused it."};
  return {"kernel samples", false,
          "Time in the kernel is still counted, but by thread only. `sysctl kernel.perf_event_paranoid=1` "
          "traces it to the code that caused it."};
}

Capability hardware_counters() {
  if (!has_hardware_counters()) {
    return {"hardware counters", false,
            "The kernel offers none; in a virtual machine the host must pass the PMU through. `loopglass run "
            "--count` gives FLOP without them."};
  }
  std::vector<std::string> names;
  for (const Event& event : default_events()) names.push_back(event.name);
  return {"hardware counters", true,
          fmt::format("Recorded unless you give --no-hardware-events: {}.", join(names, ", "))};
}

Capability full_node() {
  const std::vector<unsigned> cpus = online_cpus();
  const auto ranks = static_cast<unsigned>(cpus.size());
  const auto fits = [&](const std::vector<unsigned>& each_ranks) {
    return !ring_shapes({.cpus = each_ranks, .ranks_on_node = ranks}, locked_memory_limits()).empty();
  };
  if (fits(cpus)) return {"a rank on every CPU", true, "The buffers of perf events fit the locked memory."};
  if (fits({cpus.front()}))
    return {"a rank on every CPU", true,
            "Ranks that are bound to cores get perf events; unbound ones take the timer."};
  return {"a rank on every CPU", false,
          "The ranks take the timer. `sysctl kernel.perf_event_mlock_kb=516` gives them perf events."};
}

}  // namespace

std::vector<Capability> diagnose() {
  const Capability perf = perf_events();
  if (!perf.works) return {perf, timer(false), {"--events", false, "It needs perf events."}};
  return {perf,
          timer(true),
          kernel_samples(),
          hardware_counters(),
          {"--events", true, join(available_events(), ", ") + "."},
          full_node()};
}

}  // namespace loopglass::sample
