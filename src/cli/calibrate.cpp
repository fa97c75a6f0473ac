#include "workflow/calibrate.h"

#include <memory>

#include "cli/commands.h"

namespace loopglass::cli {

Command calibrate_command() {
  const auto request = std::make_shared<workflow::CalibrateRequest>();
  return {.name = "calibrate",
          .summary = "Measure this machine's clock, peak FLOP/s, caches and memory",
          .options = {{"experiment", "DIR", "An experiment to add the measurements to", &request->folder},
                      {"--costs", "", "Also list the measured costs of instructions and of libm's routines",
                       &request->with_costs}},
          .run = [request] {
            workflow::calibrate(*request);
            return exit_status::done;
          }};
}

}  // namespace loopglass::cli
