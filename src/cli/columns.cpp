#include "report/columns.h"

#include <iostream>

#include "cli/commands.h"

namespace loopglass::cli {

Command columns_command() {
  return {.name = "columns", .summary = "Define every column of the report, as Markdown", .run = [] {
            report::write_column_guide(std::cout);
            return exit_status::done;
          }};
}

}  // namespace loopglass::cli
