#pragma once

#include <string>

#include "workflow/record.h"

namespace loopglass::workflow {

/// As the user typed them.
struct ScaleRequest {
  RecordRequest record;  // Its folder holds one experiment for each run. Its name starts theirs.
  std::string threads;   // "1,2,4"
  std::string ranks;
  std::string launcher;  // Its words may hold {ranks} and {threads}, as may the command's.
  unsigned repeats = 1;
  bool weak_scaling = false;
};

/// Records the program with each number of ranks and threads, prints the study on standard error and writes
/// its page. Returns 0, or the exit status of the first run that failed. Throws only before the first run.
int scale(const ScaleRequest& request);

}  // namespace loopglass::workflow
