#include "collect/import/perf_data.h"

#include <algorithm>
#include <chrono>

#include "collect/import/perf_host.h"
#include "collect/import/perf_timing.h"
#include "collect/sample/collector.h"
#include "experiment/folder.h"
#include "support/build_id.h"
#include "support/files.h"

namespace loopglass::import {
namespace {
namespace fs = std::filesystem;

/// Without "--", perf's own options cannot be told from the program.
std::vector<std::string> program_of(const std::vector<std::string>& perf_command) {
  const auto dashes = std::ranges::find(perf_command, "--");
  return {dashes == perf_command.end() ? perf_command.begin() : dashes + 1, perf_command.end()};
}

/// The file has no date, but perf wrote it last at the end of the run.
std::int64_t start_unix_ns(const fs::path& file, const PerfTiming& timing) {
  const auto written = std::chrono::file_clock::to_sys(fs::last_write_time(file)).time_since_epoch();
  return static_cast<std::int64_t>(written / std::chrono::nanoseconds(1) - (timing.end_ns - timing.begin_ns));
}

std::vector<std::string> caveats(const PerfTiming& timing, const experiment::Host& host) {
  std::vector<std::string> sentences;
  if (timing.from_cycles)
    sentences.emplace_back(
        "perf sampled cycles, so times are estimated from the run's typical clock rate. "
        "`perf record -e cpu-clock` measures them.");
  if (timing.excludes_kernel) sentences.emplace_back("perf left out the time that was spent in the kernel.");
  if (host.cpu.empty() && host.cpuinfo.empty())
    sentences.emplace_back(
        "perf's file does not name a CPU that loopglass knows. Give it with `report --cpu`.");
  return sentences;
}

/// perf keeps a copy of every module that it sampled, which serves when the original has been rebuilt.
void offer_perfs_copies(const PerfFacts& facts, experiment::ModuleKeeper& keeper) {
  const char* const home = std::getenv("HOME");
  if (home == nullptr) return;
  for (const auto& [path, id] : facts.build_ids) {
    if (id.size() <= 2 || !path.starts_with('/') || experiment::module_key(path) == id) continue;
    keeper.identify({.path = fs::path(home) / ".debug" / build_id_stem(id) / "elf", .build_id = id});
  }
}

Imported convert(const PerfFile& file, const PerfTiming& timing, const experiment::Header& header,
                 const fs::path& folder, Descriptor output) {
  experiment::RecordingWriter writer(std::move(output), header);
  experiment::ModuleKeeper keeper(folder);
  offer_perfs_copies(file.facts(), keeper);
  sample::Collector collector(writer, keeper,
                              {.architecture = file.architecture(),
                               .origin_ns = timing.begin_ns,
                               .origin_unix_ns = header.start_unix_ns,
                               .processes_are_live = false});
  const std::map<std::string, std::string>& build_ids = file.facts().build_ids;
  const auto damage = file.for_each_observation([&](sample::Observation& observation, std::size_t event) {
    if (auto* sample = std::get_if<sample::SampleTaken>(&observation.what)) {
      if (observation.pid == 0) return;  // An idle CPU, in a recording of the whole machine.
      sample->metric = timing.uses[event].metric;
      sample->weight = timing.uses[event].weight(sample->weight);
    } else if (auto* mapping = std::get_if<sample::CodeMapped>(&observation.what)) {
      if (mapping->build_id.empty() && build_ids.contains(mapping->path))
        mapping->build_id = build_ids.at(mapping->path);
    }
    collector.add(observation);
  });

  Imported imported{collector.time_samples(), caveats(timing, header.host)};
  if (damage) imported.warnings.push_back(*damage);
  for (std::string& warning : keeper.finish()) imported.warnings.push_back(std::move(warning));
  for (const std::string& warning : imported.warnings) writer.add_note(warning);
  experiment::Totals totals = collector.totals();
  totals.wall_ns = timing.end_ns - timing.begin_ns;
  if (!damage) totals.exit_status = experiment::unknown_exit_status;
  writer.flush(totals);
  if (writer.failure()) throw Error(*writer.failure());
  return imported;
}

}  // namespace

Imported import_perf_data(const PerfImport& request) {
  const MappedFile bytes(request.file);
  const PerfFile file(bytes.bytes(), request.file.string());
  const PerfTiming timing = survey_timing(file, request.file.string());
  const experiment::Header header{.host = recorded_host(file.facts(), file.architecture(), request.host_cpu),
                                  .command = program_of(file.facts().command_line),
                                  .requested_hz = timing.hz,
                                  .all_call_paths = timing.has_call_paths,
                                  .metrics = timing.metrics,
                                  .start_unix_ns = start_unix_ns(request.file, timing)};
  experiment::NewRecording recording =
      experiment::begin_recording(request.folder, request.name, std::nullopt);
  try {
    return convert(file, timing, header, request.folder, std::move(recording.file));
  } catch (...) {
    experiment::remove_experiment(request.folder);
    throw;
  }
}

}  // namespace loopglass::import
