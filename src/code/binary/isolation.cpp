#include "code/binary/isolation.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "support/descriptor.h"
#include "support/error.h"

namespace loopglass::binary {
namespace {

/// The last byte of the child's output. Its exit status would not do: that is lost if SIGCHLD is ignored.
enum class Outcome : std::uint8_t { result = 0xa5, error_message = 0xe5 };

/// A child that waits for ever uses no CPU time, so elapsed time has a limit too.
constexpr unsigned elapsed_per_cpu_second = 30;

void confine(std::chrono::seconds cpu_limit) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_DUMPABLE, 0);  // A crash is expected, and must leave no core file.
  ::dup2(::open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  const auto seconds = static_cast<rlim_t>(cpu_limit.count());
  const rlimit limit{seconds, seconds};
  ::setrlimit(RLIMIT_CPU, &limit);
  ::alarm(elapsed_per_cpu_second * seconds);
}

[[noreturn]] void serve(const std::function<void(ByteWriter&)>& work, int output) noexcept {
  ByteWriter writer;
  try {
    work(writer);
    writer.write(Outcome::result);
  } catch (const std::exception& error) {
    writer.clear();
    writer.append(bytes_of(error.what()));
    writer.write(Outcome::error_message);
  }
  ::_exit(write_all(output, writer.bytes()) ? 0 : 1);
}

Buffer content_of(const Descriptor& file) {
  Buffer content(std::max<off_t>(::lseek(file.get(), 0, SEEK_END), 0));
  for (std::size_t done = 0; done < content.size();) {
    const ssize_t size = ::pread(file.get(), content.data() + done, content.size() - done, done);
    if (size <= 0) return {};
    done += size;
  }
  return content;
}

}  // namespace

Buffer run_isolated(const std::function<void(ByteWriter&)>& work, std::chrono::seconds cpu_limit) {
  // Not a pipe: children that other threads fork meanwhile would hold it open.
  const Descriptor output(::memfd_create("loopglass", MFD_CLOEXEC));
  const pid_t child = output ? ::fork() : -1;
  if (child < 0) fail("no process could be started to read it ({})", std::strerror(errno));
  if (child == 0) {
    confine(cpu_limit);
    serve(work, output.get());
  }
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;

  Buffer content = content_of(output);
  const Outcome outcome{content.empty() ? std::uint8_t{0} : content.back()};
  if (outcome != Outcome::result && outcome != Outcome::error_message)
    fail("it is damaged, or needs more memory than there is");
  content.pop_back();
  if (outcome == Outcome::error_message) fail("{}", text_of(content));
  return content;
}

}  // namespace loopglass::binary
