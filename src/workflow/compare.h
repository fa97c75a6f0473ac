#pragma once

#include <string>
#include <vector>

#include "analysis/compare/comparison.h"
#include "report/compare/writers.h"
#include "workflow/report.h"

namespace loopglass::workflow {

struct CompareRequest {
  std::vector<std::string> folders;
  ReportRequest report;  // The format, the file, and how each run is read.
  bool weak_scaling = false;
  std::optional<double> fail_above_pct;
  double significant_pct = profile::compare::CompareOptions().significant_pct;
  std::string warning_if_no_scaling;  // For a study whose runs may all have the same number of threads.
};

struct ComparedRuns {
  profile::compare::Comparison comparison;
  std::vector<report::compare::RunCode> code;  // By run, and only if the request's format is the page.
};

/// Throws Error for a mistake that shows before any run is read.
void check_comparison(const CompareRequest& request);

ComparedRuns build_comparison(const CompareRequest& request);

/// In the request's format, to the request's file.
void write_comparison(const ComparedRuns& compared, const ReportRequest& request);

/// Returns false if something is slower than the request allows.
bool compare(const CompareRequest& request);

}  // namespace loopglass::workflow
