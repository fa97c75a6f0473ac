#include "workflow/record.h"

#include <fmt/core.h>

#include "collect/launch/crash_guard.h"
#include "collect/launch/launcher.h"
#include "collect/launch/slurm.h"
#include "collect/sample/recorder.h"
#include "machine/cpu.h"
#include "workflow/messages.h"
#include "workflow/provenance.h"

namespace loopglass::workflow {

namespace {

/// A requeued job runs the same script, with the same folder. That must neither end it nor cost the first
/// recording.
RecordRequest for_this_attempt(RecordRequest request) {
  const launch::Environment environment = launch::current_environment();
  const std::uint32_t restarts = launch::slurm::restart_count(environment);
  if (restarts == 0 || request.folder.empty()) return request;
  const auto member = launch::member_at(launch::find_job_place(environment));
  if (!experiment::holds_another_run(request.folder, member)) return request;
  const std::string used = (std::filesystem::path(request.folder) / "").parent_path();
  request.folder = fmt::format("{}-restart{}", used, restarts);
  if (!member || member->rank == 0)
    warn(fmt::format("The job was requeued and {} holds a recording, so this one goes to {}.", used,
                     request.folder));
  return request;
}

}  // namespace

Recorded record(const RecordRequest& request) {
  launch::guard_against_crashes();
  Recorded recorded = sample::record_program(for_this_attempt(request), machine::host_cpu_name(), warn);
  const std::optional<launch::JobPlace> place = launch::find_job_place(launch::current_environment());
  if ((place && place->rank != 0) || !experiment::holds_experiment(recorded.folder)) return recorded;
  attempt("Keeping the command and the sources", [&] {
    note_recorder(recorded.folder);
    if (!request.no_source && recorded.samples > 0) keep_sampled_sources(recorded.folder);
  });
  return recorded;
}

}  // namespace loopglass::workflow
