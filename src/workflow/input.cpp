#include "workflow/input.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

namespace loopglass::workflow {
namespace {

/// A script that has nothing to send may close its end of the pipe only after it has started us.
constexpr int wait_for_pipe_ms = 1000;

bool is_closed_and_empty(int pipe) {
  pollfd watched{.fd = pipe, .events = POLLIN};
  int waiting_bytes = 0;
  return ::poll(&watched, 1, wait_for_pipe_ms) == 1 && ::ioctl(pipe, FIONREAD, &waiting_bytes) == 0 &&
         waiting_bytes == 0;
}

}  // namespace

InputMark mark_input() {
  struct stat input{};
  if (::fstat(STDIN_FILENO, &input) != 0) return {};
  if ((S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)) && !is_closed_and_empty(STDIN_FILENO))
    fail(
        "Standard input is a pipe, which only the first of the program's runs could read. Redirect it from a "
        "file, or from /dev/null if the program reads nothing.");
  if (!S_ISREG(input.st_mode) && !S_ISBLK(input.st_mode)) return {};
  return {::lseek(STDIN_FILENO, 0, SEEK_CUR)};
}

void rewind_input(const InputMark& mark) {
  if (mark.offset && ::lseek(STDIN_FILENO, *mark.offset, SEEK_SET) < 0)
    fail_with_errno("Cannot rewind standard input for the next run");
}

}  // namespace loopglass::workflow
