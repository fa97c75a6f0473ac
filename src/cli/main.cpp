#include "cli/commands.h"

int main(int argc, char** argv) {
  return loopglass::cli::dispatch(loopglass::cli::all_commands(), {argv + 1, argv + argc});
}
