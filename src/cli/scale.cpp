#include "workflow/scale.h"

#include <memory>

#include "cli/commands.h"
#include "cli/report_options.h"
#include "workflow/record_options.h"

namespace loopglass::cli {

Command scale_command() {
  const auto request = std::make_shared<workflow::ScaleRequest>();
  return Command{
      .name = "scale",
      .summary = "Profile a program with several thread or rank counts, and show what limits it",
      .options = {{"--threads", "N,N", "The values of OMP_NUM_THREADS, and of {threads} in the command",
                   &request->threads},
                  {"--ranks", "N,N", "The numbers of MPI ranks", &request->ranks},
                  {"--launcher", "WORDS", "How to start them (default: 'mpirun -np {ranks}')",
                   &request->launcher},
                  {"--repeat", "N", "Make each run this many times, for the spread", &request->repeats},
                  weak_scaling_option(request->weak_scaling)},
      .program = &request->record.command,
      .run = [request] { return workflow::scale(*request); }}
      .with(workflow::record_options(request->record));
}

}  // namespace loopglass::cli
