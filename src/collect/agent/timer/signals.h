#pragma once

// Shares the sampling signal with the program, which sees and sets its own action for it as if we were not
// there.
namespace loopglass::agent::timer {

/// Looks up the wrapped functions, which the program may first call in a signal handler or after a vfork.
void find_signal_functions();
void install_signal_handler();

}  // namespace loopglass::agent::timer
