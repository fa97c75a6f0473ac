#include "workflow/compare.h"

#include <memory>

#include "cli/commands.h"
#include "cli/report_options.h"

namespace loopglass::cli {

Command compare_command() {
  const auto request = std::make_shared<workflow::CompareRequest>();
  return Command{
      .name = "compare",
      .summary = "Compare runs: before and after, repeats, or thread and rank counts",
      .options =
          {{"experiments", "DIR", "The experiments' folders; the first is the baseline", &request->folders,
            true},
           {"--fail-above", "PCT",
            "Exit with 1 if the program or a significant loop is this much slower than in the first run",
            &request->fail_above_pct},
           {"--significant", "PCT", "The share of a run that makes a loop significant (default 5)",
            &request->significant_pct},
           weak_scaling_option(request->weak_scaling)},
      .run =
          [request] { return workflow::compare(*request) ? exit_status::done : exit_status::limit_exceeded; }}
      .with(output_options(request->report, "text, html, json or csv"))
      .with(only(profile_options(request->report), {"--threshold"}))
      .with(code_options(request->report));
}

}  // namespace loopglass::cli
