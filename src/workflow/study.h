#pragma once

#include <string>
#include <vector>

#include "workflow/compare.h"
#include "workflow/input.h"
#include "workflow/job.h"

// Several recorded runs of one program, compared: with other counts of ranks and threads, or repeated.
namespace loopglass::workflow {

struct StudyPoint {
  std::string label;  // "2 ranks x 4 threads"
  Job job;            // Later rounds add "-repeat2" and so on to its folder.
};

struct StudyRuns {
  std::vector<std::string> folders;  // Of the runs that succeeded.
  int exit_status = 0;               // Of the first that did not, which was the last.
};

/// Throws Error if this process is itself a rank, or if a job cannot start. Call it before anything is made.
InputMark prepare_study(const std::vector<StudyPoint>& points);

/// Round after round, so that a machine that drifts does not favour one point.
StudyRuns run_study(const std::vector<StudyPoint>& points, unsigned rounds, const InputMark& input);

/// Prints the comparison on standard error, and writes it to the request's file.
ComparedRuns summarize_study(const CompareRequest& comparing);

}  // namespace loopglass::workflow
