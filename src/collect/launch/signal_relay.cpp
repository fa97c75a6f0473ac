#include "collect/launch/signal_relay.h"

#include <sys/eventfd.h>

#include <atomic>
#include <cerrno>

namespace loopglass::launch {
namespace {

// Handlers, not a signalfd: they work whatever other threads exist and whatever those block.
std::atomic<pid_t> target{0};
std::atomic<int> wake_descriptor{-1};
std::atomic<bool> stop_requested{false};

/// The terminal signals the whole process group, as does a program that calls kill(0, ...). Only a hang-up
/// goes to the session's leader alone.
bool reached_program_too(const siginfo_t& info, pid_t program) {
  if (info.si_code == SI_KERNEL) return info.si_signo != SIGHUP || ::getsid(0) != ::getpid();
  return info.si_pid == program;
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  if (signal != SIGCHLD) {
    const pid_t program = target;
    if (program > 0 && !reached_program_too(*info, program)) ::kill(program, signal);
    if (signal != SIGUSR1 && signal != SIGUSR2) stop_requested = true;
  }
  ::eventfd_write(wake_descriptor, 1);
  errno = saved_errno;
}

}  // namespace

SignalRelay::SignalRelay(pid_t program) : wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  target = program;
  wake_descriptor = wake_.get();
  stop_requested = false;

  struct sigaction relay{};
  relay.sa_sigaction = on_signal;
  relay.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM}) {
    replace_action(signal, relay);
  }
  // A closed standard error or a file size limit must fail the write, not end the recorder.
  struct sigaction ignore{};
  ignore.sa_handler = SIG_IGN;
  for (const int signal : {SIGPIPE, SIGXFSZ}) replace_action(signal, ignore);
}

SignalRelay::~SignalRelay() {
  for (const auto& [signal, action] : old_actions_) ::sigaction(signal, &action, nullptr);
}

void SignalRelay::replace_action(int signal, const struct sigaction& action) {
  struct sigaction old{};
  if (::sigaction(signal, &action, &old) == 0) old_actions_.emplace_back(signal, old);
}

void SignalRelay::stop_forwarding() { target = 0; }

bool SignalRelay::asked_to_stop() const { return stop_requested; }

void SignalRelay::clear_wake() {
  eventfd_t count = 0;
  ::eventfd_read(wake_.get(), &count);
}

}  // namespace loopglass::launch
