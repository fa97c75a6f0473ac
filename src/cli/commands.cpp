#include "cli/commands.h"

namespace loopglass::cli {

std::vector<Command> all_commands() {
  return {run_command(),       record_command(),  count_command(),   report_command(), analyze_command(),
          tune_command(),      compare_command(), scale_command(),   import_command(), oneview_command(),
          calibrate_command(), doctor_command(),  columns_command(), manual_command()};
}

}  // namespace loopglass::cli
