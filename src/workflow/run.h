#pragma once

#include "workflow/record.h"
#include "workflow/report.h"

namespace loopglass::workflow {

struct RunRequest {
  RecordRequest record;
  ReportRequest report;  // Its format and file are not used.
  bool count = false;
};

/// Records, counts if asked, writes the page and prints the summary on standard error. Throws only before the
/// program has started: after that the exit status is the program's, whatever else fails.
Recorded run(const RunRequest& request);

/// On standard error, without the warnings in `given`, which the terminal has had already.
void print_summary(report::Report& report, const std::vector<std::string>& given);

}  // namespace loopglass::workflow
