#include "cli/commands.h"

namespace loopglass::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace loopglass::cli
