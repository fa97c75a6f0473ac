#include <memory>

#include "cli/commands.h"
#include "collect/import/perf_data.h"
#include "machine/cpu.h"
#include "support/error.h"
#include "support/text.h"
#include "workflow/messages.h"

namespace loopglass::cli {
namespace {

struct ImportArguments {
  std::string file;
  std::string folder;
  std::string name;
};

int run_import(const ImportArguments& arguments) {
  const import::Imported imported =
      import::import_perf_data({arguments.file, arguments.folder, arguments.name, machine::host_cpu_name()});
  for (const std::string& warning : imported.warnings) workflow::warn(warning);
  const std::vector<std::string> next = {"loopglass", "report", arguments.folder};
  workflow::say(
      fmt::format("{}. To see them: {}", counted_noun(imported.samples, "sample"), shell_words(next)));
  return exit_status::done;
}

}  // namespace

Command import_command() {
  const auto arguments = std::make_shared<ImportArguments>();
  return {
      .name = "import",
      .summary = "Turn a perf.data file into an experiment",
      .options = {{"file", "PERF_DATA", "What `perf record` wrote", &arguments->file, true},
                  {"-o,--output", "DIR", "The new experiment's folder", &arguments->folder, true},
                  {"--name", "NAME", "The run's name in reports (default: the folder's)", &arguments->name}},
      .run = [arguments] { return run_import(*arguments); }};
}

}  // namespace loopglass::cli
