#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "record/request.h"

namespace loopglass::workflow {

using record::Warn;

/// Runs the program again, and adds exact counts of its hot code to the experiment. Returns its exit status.
/// Throws only before it has started.
int count(const std::filesystem::path& folder, const std::vector<std::string>& command, const Warn& warn);

/// What it takes to give the second run the standard input of the first.
struct InputMark {
  std::optional<std::int64_t> offset;  // Set if it is a file.
};

/// Call it before the first run. Throws Error if this machine cannot count, or if standard input is a pipe
/// that holds data or may bring some.
InputMark prepare_for_two_runs();
/// Call it before the second run.
void rewind_input(const InputMark& mark);

}  // namespace loopglass::workflow
