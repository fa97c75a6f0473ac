#include <memory>

#include "cli/commands.h"
#include "cli/report_options.h"

namespace loopglass::cli {

Command analyze_command() {
  const auto binary = std::make_shared<std::string>();
  const auto request = std::make_shared<workflow::ReportRequest>();
  return Command{.name = "analyze",
                 .summary = "Assess the loops of an executable, library or object file, with no run",
                 .options = {{"binary", "BINARY", "The ELF file", binary.get(), true},
                             {"--function", "REGEX", "Only functions whose name or symbol matches",
                              &request->function_pattern}},
                 .run =
                     [binary, request] {
                       workflow::analyze(*binary, *request);
                       return exit_status::done;
                     }}
      .with(output_options(*request, "text, html, json, csv or xlsx"))
      .with(code_options(*request));
}

}  // namespace loopglass::cli
