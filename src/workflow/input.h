#pragma once

#include <cstdint>
#include <optional>

// Standard input, for a program that is run more than once.
namespace loopglass::workflow {

struct InputMark {
  std::optional<std::int64_t> offset;  // Set if it is a file.
};

/// Call it before the first run. Throws Error if standard input is a pipe that holds data or may bring some.
InputMark mark_input();
/// Call it before each later run.
void rewind_input(const InputMark& mark);

}  // namespace loopglass::workflow
