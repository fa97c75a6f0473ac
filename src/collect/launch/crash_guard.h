#pragma once

#include <sys/types.h>

// A launcher ends the whole job when one of its processes dies, so even a crash of ours must not show as one.
namespace loopglass::launch {

/// From now on, if loopglass crashes once a program has started, it says so, waits for the program, and exits
/// with the status of the first program that it ran. For the commands whose status is their program's.
void guard_against_crashes();

/// `Child` tells the guard. The end is told before the process is reaped.
void note_program_start(pid_t program);
void note_program_end(int exit_status);

}  // namespace loopglass::launch
