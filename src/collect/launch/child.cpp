#include "collect/launch/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "collect/launch/program.h"

namespace loopglass::launch {
namespace {

// A daemon that the program leaves behind must not keep us for ever, but a job in the background is followed.
constexpr std::chrono::seconds orphan_patience{2};
constexpr std::uint64_t orphan_busy_cpu_ns = 40'000'000;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// A shell runs a text file without "#!" as a script, but refuses a binary that the kernel does not know.
bool is_text_file(const char* path) {
  std::array<char, 128> start{};
  const Descriptor file(::open(path, O_RDONLY | O_CLOEXEC));
  const ssize_t size = ::read(file.get(), start.data(), start.size());
  return size >= 0 && std::memchr(start.data(), 0, size) == nullptr;
}

/// Runs between fork and exec, so it allocates nothing.
[[noreturn]] void exec_when_told(int gate, const char* path, char** arguments, char** variables) {
  char word = 0;
  if (TEMP_FAILURE_RETRY(::read(gate, &word, 1)) == 1) {
    ::execve(path, arguments, variables);
    const int cause = errno;
    if (cause == ENOEXEC && is_text_file(path)) ::execvpe(path, arguments, variables);
    ::send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
  }
  ::_exit(not_runnable_status);
}

/// If a standard stream is closed, one of our descriptors would take its number and receive our warnings.
/// The program still finds it closed.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

std::uint64_t to_ns(const timeval& time) { return time.tv_sec * 1'000'000'000ULL + time.tv_usec * 1000ULL; }

}  // namespace

Child::Child(const std::vector<std::string>& command, const Environment& environment)
    : program_(find_program(command.at(0))) {
  std::vector<std::string> words = command;
  std::vector<std::string> entries;
  for (const auto& [name, value] : environment) entries.push_back(fmt::format("{}={}", name, value));
  std::vector<char*> arguments = pointers_to(words);
  std::vector<char*> variables = pointers_to(entries);

  occupy_closed_streams();
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_with_errno("Cannot start {}", program_);
  gate_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  pid_ = ::fork();
  if (pid_ < 0) fail_with_errno("Cannot start {}", program_);
  if (pid_ == 0) {
    ::close(gate_.get());
    exec_when_told(childs_end.get(), program_.c_str(), arguments.data(), variables.data());
  }
  // Orphans become our children, so we see them end and get their CPU time.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  relay_.emplace(pid_);
  // Sampling a big node takes a few descriptors for each CPU, more than the usual soft limit of 1,024.
  ::getrlimit(RLIMIT_NOFILE, &open_files_);
  const rlimit raised{open_files_.rlim_max, open_files_.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &raised);
}

Child::~Child() {
  if (gate_) {
    relay_->stop_forwarding();
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  }
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
  ::setrlimit(RLIMIT_NOFILE, &open_files_);
}

void Child::start() {
  ::send(gate_.get(), "!", 1, MSG_NOSIGNAL);
  int cause = 0;
  if (TEMP_FAILURE_RETRY(::read(gate_.get(), &cause, sizeof cause)) != sizeof cause) {
    gate_ = {};
    return;
  }
  if (cause == ENOENT) {
    throw ProgramError(fmt::format("Cannot run {}: the interpreter that it names does not exist.", program_),
                       not_found_status);
  }
  throw ProgramError(fmt::format("Cannot run {}: {}.", program_, std::strerror(cause)), not_runnable_status);
}

void Child::reap() {
  for (;;) {
    siginfo_t ended{};
    has_processes_ = ::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (!has_processes_ || ended.si_pid == 0) return;
    if (ended.si_pid == pid_ && !outcome_) {
      relay_->stop_forwarding();
      const bool signalled = ended.si_code != CLD_EXITED;
      outcome_ = Outcome{ended.si_status + (signalled ? 128 : 0), signalled};
      last_busy_ = std::chrono::steady_clock::now();
    }
    rusage usage{};
    ::wait4(ended.si_pid, nullptr, 0, &usage);
    reaped_.user_ns += to_ns(usage.ru_utime);
    reaped_.system_ns += to_ns(usage.ru_stime);
    paging_.faults += usage.ru_minflt;
    paging_.most_resident_bytes =
        std::max<std::uint64_t>(paging_.most_resident_bytes, usage.ru_maxrss * 1024);
  }
}

bool Child::orphans_are_busy() {
  const auto now = std::chrono::steady_clock::now();
  const std::uint64_t cpu_ns = cpu_times().total_ns();
  if (cpu_ns >= last_seen_cpu_ns_ + orphan_busy_cpu_ns) {
    last_seen_cpu_ns_ = cpu_ns;
    last_busy_ = now;
  }
  return now - last_busy_ < orphan_patience;
}

std::optional<Outcome> Child::poll() {
  relay_->clear_wake();
  reap();
  if (outcome_ && has_processes_ && !relay_->asked_to_stop() && orphans_are_busy()) return std::nullopt;
  return outcome_;
}

Outcome Child::wait() {
  for (;;) {
    if (const auto outcome = poll()) return *outcome;
    pollfd wake{wake_fd(), POLLIN, 0};
    ::poll(&wake, 1, 500);
  }
}

CpuTimes Child::cpu_times() const {
  CpuTimes sum = reaped_;
  if (!has_processes_) return sum;
  for (const std::uint32_t pid : descendants_of(::getpid())) {
    const CpuTimes live = process_cpu_times(pid).value_or(CpuTimes{});
    sum.user_ns += live.user_ns;
    sum.system_ns += live.system_ns;
  }
  return sum;
}

}  // namespace loopglass::launch
