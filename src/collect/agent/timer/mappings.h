#pragma once

#include <cstdint>

// Tells the recorder where the process's code lies. The agent does it, since by the time that the recorder
// looked a library could be unloaded, or the process gone.
namespace loopglass::agent::timer {

/// Call it before a sample is sent; it is safe in a signal handler. False if the recorder cannot be told now
/// what lies at the address.
bool announce_code_at(std::uint64_t address, std::uint64_t time_ns);

/// For the start of a process, after an exec or a fork.
void reset_mappings();

}  // namespace loopglass::agent::timer
