#pragma once

#include "cli/command.h"

// Each command is defined in the file of its name.
namespace loopglass::cli {

Command run_command();
Command record_command();
Command count_command();
Command report_command();
Command analyze_command();
Command import_command();
Command oneview_command();
Command calibrate_command();
Command compare_command();
Command scale_command();
Command tune_command();
Command doctor_command();
Command columns_command();
Command manual_command();

/// In the order that the help lists them.
std::vector<Command> all_commands();

}  // namespace loopglass::cli
