#include <memory>

#include "cli/commands.h"
#include "cli/report_options.h"

namespace loopglass::cli {

Command report_command() {
  const auto folder = std::make_shared<std::string>();
  const auto request = std::make_shared<workflow::ReportRequest>();
  return Command{
      .name = "report",
      .summary = "Report on an experiment",
      .options = {{"experiment", "DIR", "The experiment's folder", folder.get(), true},
                  {"--explain", "LOOP",
                   "Print the facts of the loop with this number, and why each rule did or did not apply",
                   &request->explained_loop}},
      .run =
          [folder, request] {
            workflow::report_experiment(*folder, *request);
            return exit_status::done;
          }}
      .with(output_options(*request, "text, html, json, csv, xlsx, pprof or folded"))
      .with(profile_options(*request))
      .with(code_options(*request));
}

}  // namespace loopglass::cli
