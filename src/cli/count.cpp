#include "workflow/count.h"

#include <memory>

#include "cli/commands.h"
#include "workflow/messages.h"

namespace loopglass::cli {

Command count_command() {
  struct Request {
    std::string folder;
    std::vector<std::string> command;
  };
  const auto request = std::make_shared<Request>();
  return {.name = "count",
          .summary = "Run a recorded program again, and add exact counts; under a launcher, one rank of it",
          .options = {{"experiment", "DIR", "The experiment of the same command", &request->folder, true}},
          .program = &request->command,
          .run = [request] { return workflow::count(request->folder, request->command, workflow::warn); }};
}

}  // namespace loopglass::cli
