#pragma once

#include "collect/agent/timer/channel.h"

// The agent's end of the channel. All but open_channel() is safe in a signal handler.
namespace loopglass::agent::timer {

/// False if no recorder is listening.
bool open_channel();
Channel& channel();
/// For the start of a process, after an exec or a fork.
void find_pid_namespace();

/// A cell that this thread has taken, stamped with the thread and the time. It is sent when it goes out of
/// scope.
class Letter {
 public:
  Letter(Pool& pool, MessageKind kind, std::uint64_t time_ns);
  Letter(const Letter&) = delete;
  Letter& operator=(const Letter&) = delete;
  ~Letter();

  /// False if no cell was free.
  explicit operator bool() const { return message_ != nullptr; }
  Message* operator->() const { return message_; }

 private:
  Message* message_ = nullptr;
  std::atomic<CellState>* state_ = nullptr;
};

}  // namespace loopglass::agent::timer
