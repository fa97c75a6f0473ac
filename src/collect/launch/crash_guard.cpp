#include "collect/launch/crash_guard.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <string_view>

#include "collect/launch/child.h"

namespace loopglass::launch {
namespace {

constexpr int no_status = -1;

std::atomic<pid_t> guarded_process{0};
std::atomic<pid_t> running_program{0};
std::atomic<int> first_status{no_status};
// A stack overflow leaves no room for a handler.
std::array<char, 65536> handler_stack;

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  const pid_t program = running_program;
  const bool is_our_fault =
      ::getpid() == guarded_process && (info->si_code > 0 || info->si_pid == ::getpid());
  if (!is_our_fault || (program == 0 && first_status == no_status)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  constexpr std::string_view message =
      "loopglass: warning: Internal error: loopglass crashed. This is a fault in loopglass itself; please "
      "report it. The program runs to its end, and the exit status is the program's.\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message.data(), message.size());
  siginfo_t ended{};
  if (program != 0 && TEMP_FAILURE_RETRY(::waitid(P_PID, program, &ended, WEXITED | WNOWAIT)) == 0)
    note_program_end(outcome_of(ended).exit_status);
  ::_exit(first_status);
}

}  // namespace

void guard_against_crashes() {
  guarded_process = ::getpid();
  const stack_t stack{.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) ::sigaction(signal, &action, nullptr);
}

void note_program_start(pid_t program) { running_program = program; }

void note_program_end(int exit_status) {
  int none = no_status;
  first_status.compare_exchange_strong(none, exit_status);
  running_program = 0;
}

}  // namespace loopglass::launch
