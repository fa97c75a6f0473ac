#include "workflow/calibrate.h"

#include <fmt/core.h>

#include <optional>

#include "experiment/experiment.h"
#include "experiment/recording_reader.h"
#include "machine/calibration.h"
#include "machine/cpu.h"
#include "support/error.h"
#include "support/text.h"
#include "workflow/messages.h"

namespace loopglass::workflow {
namespace {

/// Roofs from a login node would mislead, and would replace any that are right.
void require_same_cpu(const experiment::Experiment& experiment) {
  std::string other;
  for (const auto& file : experiment.recording_files()) {
    try {
      const std::string recorded = experiment::read_recording(file).header.host.cpu;
      if (recorded.empty() || recorded == machine::host_cpu_name()) return;
      other = recorded;
    } catch (const Error&) {
      continue;  // The report names damaged recordings.
    }
  }
  if (!other.empty())
    fail(
        "{} was recorded on a {}, but this machine is a {}. Run `loopglass calibrate` on a node like the one "
        "that ran the program.",
        experiment.folder().string(), other, machine::host_cpu_name());
}

void print_roofs(const machine::Calibration& host) {
  fmt::print("{}: {}, {} at {:.2f} GHz\n", host.host, host.cpu, counted_noun(host.cores, "core"),
             host.clock_hz / 1e9);
  fmt::print("Peak in double precision: {:.1f} GFLOP/s on one core, {:.1f} on all\n\n",
             host.core_flops_per_s / 1e9, host.all_cores_flops_per_s / 1e9);
  constexpr std::string_view heading = "{:<7}{:>9}{:>10}{:>10}{:>11}{:>10}{:>11}{:>11}{:>11}\n";
  fmt::print(heading, "Level", "Size", "Latency", "Triad", "Triad, all", "Read", "Read, all", "Line walk",
             "Page walk");
  fmt::print(heading, "", "", "ns", "GB/s", "GB/s", "GB/s", "GB/s", "ns", "ns");
  for (const machine::MemoryLevel& level : host.levels)
    fmt::print(
        "{:<7}{:>9}{:>10.1f}{:>10.1f}{:>11.1f}{:>10.1f}{:>11.1f}{:>11.2f}{:>11.2f}\n", name_of(level.level),
        level.size_bytes == 0 ? "" : readable_bytes(static_cast<double>(level.size_bytes)), level.latency_ns,
        level.core_bytes_per_s / 1e9, level.all_cores_bytes_per_s / 1e9, level.core_read_bytes_per_s / 1e9,
        level.all_cores_read_bytes_per_s / 1e9, level.line_walk_ns, level.page_walk_ns);
}

void print_costs(const machine::Calibration& host) {
  const auto figure = [](double measured) { return measured > 0 ? fmt::format("{:.2f}", measured) : "-"; };
  constexpr std::string_view row = "{:<24}{:>9}{:>13}\n";
  fmt::print("\n");
  fmt::print(row, "Class and bits", "Latency", "Cycles each");
  for (const auto& [name, cost] : host.instruction_costs)
    fmt::print(row, name, figure(cost.latency_cycles), figure(cost.throughput_cycles));
  if (host.routine_costs.empty()) return;
  fmt::print("\n");
  fmt::print(row, "Routine, ns an element", "Scalar", "In vectors");
  for (const auto& [name, cost] : host.routine_costs)
    fmt::print(row, name, figure(cost.scalar_ns), figure(cost.vector_ns));
}

}  // namespace

void calibrate(const CalibrateRequest& request) {
  std::optional<experiment::Experiment> experiment;
  if (!request.folder.empty())
    require_same_cpu(experiment.emplace(experiment::Experiment::open(request.folder)));
  const machine::Calibration calibration = machine::cached_calibration(/*refresh=*/true);
  if (experiment) experiment->write_calibration(machine::to_text(calibration));
  print_roofs(calibration);
  if (request.with_costs) print_costs(calibration);
  if (experiment) fmt::print("\nAdded to {}.\n", request.folder);
}

void add_calibration(const std::filesystem::path& folder) {
  attempt("Measuring the machine", [&] {
    experiment::Experiment::open(folder).write_calibration(to_text(machine::cached_calibration()));
  });
}

}  // namespace loopglass::workflow
