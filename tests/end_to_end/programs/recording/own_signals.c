/* Counts the signals that it asked for, and the system calls that were interrupted without one. */
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "burn.h"

BURNER(burn)

static volatile sig_atomic_t seen[NSIG];

static void count(int signal) { seen[signal] = seen[signal] + 1; }

int main(void) {
  int interrupted = 0;
  const struct timespec nap = {0, 20000};
  for (int round = 0; round < 400; ++round) {
    burn(0.0003);
    interrupted += nanosleep(&nap, 0) != 0;
    interrupted += round % 8 == 0 && poll(0, 0, 1) != 0;
  }
  tell("interrupted", interrupted);

  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  tell("urgent_was_default", signal(SIGURG, count) == SIG_DFL);
  signal(SIGPROF, count);
  const struct itimerval every_20_ms = {{0, 20000}, {0, 20000}};
  setitimer(ITIMER_PROF, &every_20_ms, 0);
  raise(SIGURG);
  while (seen[SIGPROF] < 10) burn(0.005);
  tell("urgent", seen[SIGURG]);
  tell("total", thread_seconds());
}
