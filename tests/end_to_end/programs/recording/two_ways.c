/* One function, reached through a frame that is aligned at run time, and from a signal handler. */
#include <alloca.h>
#include <signal.h>

#include "burn.h"

BURNER(shared)

__attribute__((noinline)) void aligned_way(int bytes) {
  _Alignas(64) char fixed[64];
  __asm__ volatile("" : : "r"(fixed), "r"(alloca(bytes)) : "memory");
  tell("aligned_way", shared(0.3));
}

static volatile double in_handler;

void handler_way(int signal) {
  in_handler = shared(0.15);
  __asm__ volatile("" : : "r"(signal));
}

int main(int argc, char** argv) {
  (void)argv;
  aligned_way(100 * argc);
  signal(SIGUSR1, handler_way);
  raise(SIGUSR1);
  tell("handler_way", in_handler);
  return 0;
}
