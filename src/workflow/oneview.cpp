#include "workflow/oneview.h"

#include <unistd.h>

#include <array>
#include <ctime>
#include <filesystem>

#include "experiment/folder.h"
#include "experiment/layout.h"
#include "support/error.h"
#include "workflow/compare.h"
#include "workflow/job.h"
#include "workflow/messages.h"
#include "workflow/run.h"

namespace loopglass::workflow {
namespace {
namespace fs = std::filesystem;
using maqao::OneviewJob;

std::string dated_folder() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%Y-%m-%d_%H-%M-%S", std::localtime(&now));
  return fmt::format("oneview_{}_{}", date.data(), ::getpid());
}

/// Text goes to standard output, and the other formats into the folder.
ReportRequest report_request(const OneviewJob& request, const std::string& format = "text") {
  ReportRequest report{.format = format};
  if (format != "text") report.file = fs::path(request.folder) / ("report." + format);
  if (!request.threshold_pct.empty()) report.threshold_pct = std::stod(request.threshold_pct);
  return report;
}

template <class Write>
void write_formats(const OneviewJob& request, Write write) {
  for (const std::string& format : request.formats) {
    const ReportRequest output = report_request(request, format);
    write(output);
    if (!output.file.empty()) say("Wrote " + output.file);
  }
}

void compare_inputs(const OneviewJob& request) {
  if (experiment::holds_experiment(request.folder))
    fail("{} holds an experiment. Give the comparison a folder of its own with -xp.", request.folder);
  const auto comparison = build_comparison({.folders = request.inputs, .report = report_request(request)});
  write_formats(request, [&](const ReportRequest& output) {
    if (!output.file.empty()) experiment::layout::make_folder(request.folder);
    write_comparison(comparison, output);
  });
}

void report_on(const OneviewJob& request, bool with_summary) {
  report::Report report = build_report(request.folder, report_request(request));
  if (with_summary) print_summary(report, {});
  write_formats(request, [&](const ReportRequest& output) { write_report(report, output); });
}

void make_way(const OneviewJob& request) {
  if (!experiment::holds_experiment(request.folder)) return;
  if (!request.replace)
    fail("{} already holds a recording. Add --replace, or choose another folder with -xp.", request.folder);
  fs::remove(report_request(request, "xlsx").file);
  experiment::remove_experiment(request.folder);
}

int profile(OneviewJob request) {
  Job job{.record = {.command = request.program, .folder = request.folder, .name = request.name},
          .launcher = request.launcher,
          .variables = {request.environment.begin(), request.environment.end()},
          .run_folder = request.run_directory};
  std::string& program = job.record.command.front();
  if (!job.run_folder.empty() && program.find('/') != std::string::npos && fs::exists(program))
    program = fs::absolute(program);
  // A mistyped command must not cost the experiment that --replace removes.
  check_job(job);
  make_way(request);
  const int status = launch::run_command(recording_command(job)).exit_status;
  if (std::ranges::count(request.formats, "html") == 0) request.formats.emplace_back("html");
  if (experiment::holds_experiment(request.folder))
    attempt("The report", [&] { report_on(request, /*with_summary=*/true); });
  return status;
}

}  // namespace

int oneview(OneviewJob request) {
  for (const std::string& warning : request.warnings) warn(warning);
  if (request.folder.empty()) request.folder = dated_folder();
  if (!request.program.empty()) return profile(std::move(request));
  if (request.inputs.empty()) {
    report_on(request, /*with_summary=*/false);
  } else {
    compare_inputs(request);
  }
  return 0;
}

}  // namespace loopglass::workflow
