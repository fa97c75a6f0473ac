#pragma once

namespace loopglass::agent::timer {

/// Sets the agent up in this process on the first call. False if no recorder is listening, in which case the
/// wrappers only pass their calls on.
bool is_recording();

/// Tells the recorder of the calling thread, and sees to it that its timer ends with it.
void announce_thread();

/// After this the agent makes no system call in the process, and its wrappers only pass their calls on.
void leave_process_alone();
bool is_left_alone();

}  // namespace loopglass::agent::timer
