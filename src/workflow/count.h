#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collect/sample/request.h"
#include "workflow/input.h"

namespace loopglass::workflow {

using sample::Warn;

/// Runs the program again, and adds exact counts of its hot code to the experiment. Returns its exit status.
/// Throws only before it has started.
int count(const std::filesystem::path& folder, const std::vector<std::string>& command, const Warn& warn);

/// Call it before the first run. Throws Error if this machine cannot count, or standard input cannot be
/// rewound.
InputMark prepare_for_two_runs();

}  // namespace loopglass::workflow
