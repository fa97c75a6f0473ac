#include "collect/launch/signal_relay.h"

#include <sys/eventfd.h>

#include <array>
#include <atomic>
#include <cerrno>

namespace loopglass::launch {
namespace {

constexpr std::array relayed_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};

// Handlers, not a signalfd: they work whatever other threads exist and whatever those block.
std::atomic<pid_t> target{0};
std::atomic<int> wake_descriptor{-1};
std::atomic<bool> stop_requested{false};
std::atomic<bool> signal_came{false};
std::atomic<bool> under_nohup{false};
int live_interruptions = 0;

bool is_ignored(int signal) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// The terminal signals the whole process group, as does a program that calls kill(0, ...). Only a hang-up
/// goes to the session's leader alone.
bool reached_program_too(const siginfo_t& info, pid_t program) {
  if (info.si_code == SI_KERNEL) return info.si_signo != SIGHUP || ::getsid(0) != ::getpid();
  return info.si_pid == program;
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  const pid_t program = target;
  if (signal != SIGCHLD && program > 0 && !reached_program_too(*info, program)) ::kill(program, signal);
  if (signal == SIGUSR1 || signal == SIGUSR2) {
    if (program == 0 || info->si_pid != program) signal_came = true;
  } else if (signal != SIGCHLD && !(signal == SIGHUP && under_nohup)) {
    signal_came = stop_requested = true;
  }
  ::eventfd_write(wake_descriptor, 1);
  errno = saved_errno;
}

}  // namespace

Interruptions::Interruptions() {
  if (live_interruptions++ == 0) {
    signal_came = stop_requested = false;
    under_nohup = is_ignored(SIGHUP);
  }
  // A program inherits an ignored signal, but not a handler.
  for (const int signal : relayed_signals)
    if (!is_ignored(signal)) catch_signal(signal);
}

Interruptions::~Interruptions() {
  for (const auto& [signal, action] : old_actions_) ::sigaction(signal, &action, nullptr);
  --live_interruptions;
}

void Interruptions::catch_signal(int signal) {
  struct sigaction action{}, old{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  if (::sigaction(signal, &action, &old) == 0) old_actions_.emplace_back(signal, old);
}

bool Interruptions::asked_to_stop() const { return stop_requested; }

bool Interruptions::any_came() const { return signal_came; }

SignalRelay::SignalRelay(pid_t program) : wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  target = program;
  wake_descriptor = wake_.get();
  interruptions_.catch_signal(SIGCHLD);
  // The program has been forked by now, and may set a handler for a signal that it found ignored.
  for (const int signal : relayed_signals)
    if (is_ignored(signal)) interruptions_.catch_signal(signal);
}

SignalRelay::~SignalRelay() {
  target = 0;
  wake_descriptor = -1;
}

void SignalRelay::stop_forwarding() { target = 0; }

void SignalRelay::clear_wake() {
  eventfd_t count = 0;
  ::eventfd_read(wake_.get(), &count);
}

void fail_writes_instead_of(int signal) {
  if (!is_ignored(signal)) std::signal(signal, [](int) {});
}

void drop_signal_handlers() {
  for (const int signal : relayed_signals)
    if (!is_ignored(signal)) std::signal(signal, SIG_DFL);
}

}  // namespace loopglass::launch
