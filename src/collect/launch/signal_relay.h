#pragma once

#include <sys/types.h>

#include <csignal>
#include <utility>
#include <vector>

#include "support/descriptor.h"

namespace loopglass::launch {

/// While one lives, Ctrl-C, SIGTERM and the like do not end loopglass, but are noted. They may be nested, and
/// an inner one knows what an outer one has seen. Programs still start with the settings that we started
/// with.
class Interruptions {
 public:
  Interruptions();
  Interruptions(const Interruptions&) = delete;
  Interruptions& operator=(const Interruptions&) = delete;
  ~Interruptions();

  /// Whether a signal such as Ctrl-C or SIGTERM has come.
  bool asked_to_stop() const;
  /// Whether any signal has come from outside. Schedulers announce a time limit with SIGUSR1 or SIGUSR2.
  bool any_came() const;

 private:
  friend class SignalRelay;
  void catch_signal(int signal);

  std::vector<std::pair<int, struct sigaction>> old_actions_;
};

/// While it lives, the signals that would end loopglass go to the program instead. Only one may exist.
class SignalRelay {
 public:
  explicit SignalRelay(pid_t program);
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay();

  /// Call before the program is reaped, which frees its process id for another.
  void stop_forwarding();
  bool asked_to_stop() const { return interruptions_.asked_to_stop(); }

  /// Becomes readable when a signal comes, a child's end included.
  int wake_fd() const { return wake_.get(); }
  void clear_wake();

 private:
  Descriptor wake_;
  Interruptions interruptions_;
};

/// From now on a write that would raise this signal (SIGPIPE or SIGXFSZ) fails instead. Programs that we
/// start do not inherit that.
void fail_writes_instead_of(int signal);

/// For a forked process that waits to exec: signals act on it as they will on the program.
void drop_signal_handlers();

}  // namespace loopglass::launch
