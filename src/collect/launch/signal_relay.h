#pragma once

#include <sys/types.h>

#include <csignal>
#include <utility>
#include <vector>

#include "support/descriptor.h"

namespace loopglass::launch {

/// While it lives, the signals that would end loopglass go to the program instead. Only one may exist.
class SignalRelay {
 public:
  explicit SignalRelay(pid_t program);
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay();

  /// Call before the program is reaped, which frees its process id for another.
  void stop_forwarding();
  /// Whether a signal such as Ctrl-C or SIGTERM has come.
  bool asked_to_stop() const;

  /// Becomes readable when a signal comes, a child's end included.
  int wake_fd() const { return wake_.get(); }
  void clear_wake();

 private:
  void replace_action(int signal, const struct sigaction& action);

  Descriptor wake_;
  std::vector<std::pair<int, struct sigaction>> old_actions_;
};

}  // namespace loopglass::launch
