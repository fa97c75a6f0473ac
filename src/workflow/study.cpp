#include "workflow/study.h"

#include <unistd.h>

#include <csignal>
#include <iostream>

#include "collect/launch/launcher.h"
#include "report/compare/writers.h"
#include "support/error.h"
#include "workflow/messages.h"
#include "workflow/output.h"

namespace loopglass::workflow {

InputMark prepare_study(const std::vector<StudyPoint>& points) {
  if (const auto place = launch::find_job_place(launch::current_environment());
      place && place->world_size != 1U)
    fail(
        "A study starts its jobs itself. Run it once, and name the launcher with --launcher (for `oneview`, "
        "--mpi-command).");
  for (const StudyPoint& point : points) check_job(point.job);
  return mark_input();
}

StudyRuns run_study(const std::vector<StudyPoint>& points, unsigned rounds, const InputMark& input) {
  StudyRuns runs;
  const std::size_t total = points.size() * rounds;
  for (std::size_t run = 0; run < total; ++run) {
    auto [label, job] = points[run % points.size()];
    if (run >= points.size()) {
      job.record.folder += fmt::format("-repeat{}", 1 + run / points.size());
      job.count = false;
    }
    say(fmt::format("run {} of {}: {}.", run + 1, total, label));
    const launch::Completed completed = run_job(job, input);
    if (!completed.succeeded()) {
      runs.exit_status = completed.exit_status == 0 ? 128 + SIGINT : completed.exit_status;
      warn(fmt::format("The run with {} ended with status {}, so the study stops.", label, runs.exit_status));
      break;
    }
    runs.folders.push_back(job.record.folder);
  }
  return runs;
}

ComparedRuns summarize_study(const CompareRequest& comparing) {
  ComparedRuns compared = build_comparison(comparing);
  std::cerr << '\n';
  report::compare::write_text(std::cerr, compared.comparison, text_options_for(STDERR_FILENO));
  write_comparison(compared, comparing.report);
  std::cerr << "\nThe whole study: " << comparing.report.file << '\n';
  return compared;
}

}  // namespace loopglass::workflow
