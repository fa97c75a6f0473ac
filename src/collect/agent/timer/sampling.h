#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

// One thread's timer and samples.
namespace loopglass::agent::timer {

/// Few programs use it, and it is ignored by default: one that is pending at an exec, or that comes after
/// the program has reset every handler, does no harm.
inline constexpr int sampling_signal = SIGURG;

/// The addresses between which the stack pointer can be trusted: from it up to `high`, all is mapped.
struct StackBounds {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

void start_sampling(StackBounds stack);
/// A fork's child has its parent's stack, but no timer.
void restart_sampling_after_fork();
void stop_sampling();

bool is_from_our_timer(const siginfo_t& info);
void take_sample(const ucontext_t& context);

}  // namespace loopglass::agent::timer
