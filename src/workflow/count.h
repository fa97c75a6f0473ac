#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collect/launch/signal_relay.h"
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

/// Call it after the first run, and it says whether the counting run starts. A program that crashed, or was
/// told to stop, must not be started again behind the user's back: it may have left a checkpoint.
bool may_run_again(int exit_status, const launch::Interruptions& interruptions);

}  // namespace loopglass::workflow
