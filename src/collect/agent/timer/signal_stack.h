#pragma once

// A signal's frame takes up to 11 KiB, for which a small thread or a coroutine has no room. So each thread
// gets a stack for signals. The program sees and sets its own as if ours were not there.
namespace loopglass::agent::timer {

/// False if there is no memory for it.
bool add_signal_stack();
void remove_signal_stack();

/// Looks up the wrapped function, which the program may first call in a signal handler or after a vfork.
void find_signal_stack_function();

}  // namespace loopglass::agent::timer
