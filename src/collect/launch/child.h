#pragma once

#include <sys/resource.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "collect/launch/environment.h"
#include "collect/launch/proc.h"
#include "collect/launch/signal_relay.h"
#include "experiment/recording.h"
#include "support/descriptor.h"

namespace loopglass::launch {

struct Outcome {
  int exit_status = 0;  // As a shell shows it: 128 + the signal, if one ended the program.
  bool signalled = false;
};

/// The user's program and all that it starts. It keeps our standard streams, limits and signal settings.
/// Only one may exist at a time, and nothing else may start processes meanwhile.
class Child {
 public:
  /// Forks, and holds the new process back until start(). Throws ProgramError if there is no such program.
  Child(const std::vector<std::string>& command, const Environment& environment);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Discards a process that was never started.
  ~Child();

  std::uint32_t pid() const { return pid_; }
  /// Runs the program. Throws ProgramError if the kernel refuses to.
  void start();

  /// Never blocks. Gives the outcome once the program has ended, and the processes that it left behind have
  /// ended or gone idle. Call it when wake_fd() is readable, and at least every second.
  std::optional<Outcome> poll();
  int wake_fd() const { return relay_->wake_fd(); }
  /// Blocks until poll() gives the outcome.
  Outcome wait();

  /// Of the whole process tree so far; exact once all of it has ended.
  CpuTimes cpu_times() const;
  const experiment::Paging& paging() const { return paging_; }
  /// Whether a signal such as Ctrl-C or SIGTERM has come.
  bool asked_to_stop() const { return relay_->asked_to_stop(); }
  /// Whether some of the program's processes were still there at the last poll().
  bool has_processes() const { return has_processes_; }

 private:
  void reap();
  bool orphans_are_busy();

  std::string program_;
  pid_t pid_ = 0;
  Descriptor gate_;      // Until the start. Out: the word to go. In: the errno of an exec that failed.
  rlimit open_files_{};  // Our limit as it was, and as the program has it.
  std::optional<SignalRelay> relay_;
  std::optional<Outcome> outcome_;
  bool has_processes_ = true;
  CpuTimes reaped_;
  experiment::Paging paging_;
  std::uint64_t last_seen_cpu_ns_ = 0;
  std::chrono::steady_clock::time_point last_busy_;
};

}  // namespace loopglass::launch
