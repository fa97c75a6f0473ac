#include "workflow/oneview.h"

#include <algorithm>
#include <filesystem>

#include "experiment/folder.h"
#include "experiment/layout.h"
#include "experiment/recording_reader.h"
#include "machine/cpu.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "workflow/compare.h"
#include "workflow/count.h"
#include "workflow/messages.h"
#include "workflow/oneview_folder.h"
#include "workflow/run.h"
#include "workflow/study.h"

namespace loopglass::workflow {
namespace {
using maqao::OneviewJob;

/// Text goes to standard output, and the other formats into the folder.
ReportRequest report_request(const OneviewJob& request, const std::string& format = "text") {
  ReportRequest report{.format = format, .cpu = request.cpu, .from_s = request.from_s};
  if (format != "text") report.file = oneview_folder::report_file(request.folder, format);
  report.threshold_pct = request.threshold_pct.value_or(report.threshold_pct);
  report.source_folders = request.source_folders;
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

void compare_runs(OneviewJob request, const std::vector<std::string>& folders) {
  if (experiment::holds_experiment(request.folder))
    fail("{} holds an experiment. Give the comparison a folder of its own with -xp.", request.folder);
  const bool has_page = std::ranges::count(request.formats, "html") > 0;
  const auto comparison = build_comparison({.folders = folders,
                                            .report = report_request(request, has_page ? "html" : "text"),
                                            .weak_scaling = request.weak_scaling});
  if (request.formats.size() > 1) std::erase(request.formats, "xlsx");
  write_formats(request, [&](const ReportRequest& output) {
    if (!output.file.empty()) experiment::layout::make_folder(request.folder);
    write_comparison(comparison, output);
  });
}

void write_template(const OneviewJob& request) {
  if (std::filesystem::exists(request.template_file))
    fail("{} exists already. Remove it, or name another file with --create-config=FILE.",
         request.template_file);
  replace_file(request.template_file, request.template_text);
  say("Wrote " + request.template_file);
}

double elapsed_s_of(const std::string& folder) {
  const auto files = experiment::Experiment::open(folder).recording_files();
  return files.empty() ? 0
                       : static_cast<double>(experiment::read_recording(files.front()).totals.wall_ns) / 1e9;
}

void report_on(OneviewJob request) {
  if (request.from_pct) request.from_s = *request.from_pct / 100 * elapsed_s_of(request.folder);
  report::Report report = build_report(request.folder, report_request(request));
  if (!request.runs.empty()) print_summary(report, {});
  write_formats(request, [&](const ReportRequest& output) { write_report(report, output); });
}

Job job_for(const OneviewJob& request, const maqao::OneviewRun& run) {
  return {.record = {.command = run.program, .folder = request.folder, .name = run.name},
          .launcher = run.launcher,
          .variables = run.environment,
          .run_folder = run.run_directory,
          .batch_script = run.batch_script,
          .batch_command = run.batch_command,
          .count = request.count_flop};
}

int profile_once(OneviewJob request) {
  const Job job = job_for(request, request.runs.front());
  // A mistyped command must not cost the experiment that --replace removes.
  check_job(job);
  const InputMark input = job.count ? prepare_for_two_runs() : InputMark{};
  oneview_folder::make_way(request.folder, request.replace);
  const int status = run_job(job, input).exit_status;
  if (!experiment::holds_experiment(request.folder)) {
    if (status == 0 && !job.batch_script.empty())
      say("when the job has ended: " +
          shell_words(std::vector<std::string>{"loopglass", "oneview", "-xp=" + request.folder}));
    return status;
  }
  if (std::ranges::count(request.formats, "html") == 0) request.formats.emplace_back("html");
  attempt("The report", [&] {
    report_on(request);
    oneview_folder::copy_page_to_results(request.folder, request.runs.front().executable);
  });
  return status;
}

int profile_study(const OneviewJob& request) {
  std::vector<StudyPoint> points;
  for (const maqao::OneviewRun& run : request.runs) {
    Job job = job_for(request, run);
    job.record.folder = oneview_folder::of_run(request.folder, points.size());
    if (job.record.name.empty()) job.record.name = fmt::format("run {}", points.size());
    points.push_back({job.record.name, job});
  }
  const InputMark input = prepare_study(points);
  oneview_folder::make_way(request.folder, request.replace);
  if (std::ranges::count(request.formats, "xlsx") > 0)
    warn("Several runs have no workbook, only a page and text.");
  const StudyRuns runs = run_study(points, request.repetitions, input);
  if (runs.folders.size() < 2) return runs.exit_status;
  attempt("The study", [&] {
    const auto comparison = summarize_study({.folders = runs.folders,
                                             .report = report_request(request, "html"),
                                             .weak_scaling = request.weak_scaling});
    if (std::ranges::count(request.formats, "text") > 0)
      write_comparison(comparison, report_request(request));
    oneview_folder::copy_page_to_results(request.folder, request.runs.front().executable);
  });
  return runs.exit_status;
}

}  // namespace

int oneview(OneviewJob request) {
  for (const std::string& note : request.notes) say(note);
  for (const std::string& warning : request.warnings) warn(warning);
  if (!request.template_file.empty()) {
    write_template(request);
    return 0;
  }
  if (!request.cpu.empty()) const machine::Cpu known(host_architecture, request.cpu);
  if (request.folder.empty()) request.folder = oneview_folder::dated();
  if (!request.runs.empty()) {
    if (request.count_flop) say("with --with-FLOPS the program runs twice, and writes its files twice.");
    return request.is_study() ? profile_study(request) : profile_once(request);
  }
  const std::vector<std::string> compared =
      request.inputs.empty() ? oneview_folder::runs_in(request.folder) : request.inputs;
  if (compared.size() >= 2) {
    compare_runs(request, compared);
  } else {
    report_on(request);
  }
  return 0;
}

}  // namespace loopglass::workflow
