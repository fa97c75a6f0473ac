/* Usage: burn SECONDS [user|kernel|faults|abort]. It prints "ready" once it has done its first half. */
#include "burn.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>

BURNER(burn)

static double stay_in_kernel(double seconds) {
  static char noise[1 << 16];
  const double begin = thread_seconds();
  while (thread_seconds() < begin + seconds && getrandom(noise, sizeof noise, 0) > 0) continue;
  return thread_seconds() - begin;
}

__attribute__((noinline)) void fault(long pages) {
  const long page = 65536; /* No smaller than any machine's. */
  volatile char* memory =
      mmap(0, pages * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  madvise((void*)memory, pages * page, MADV_NOHUGEPAGE);
  for (long index = 0; index < pages; ++index) memory[index * page] = 1;
  tell("faults", pages);
}

int main(int argc, char** argv) {
  const double half = strtod(argv[1], NULL) / 2;
  const char* then = argc > 2 ? argv[2] : "user";
  double burnt = burn(half);
  dprintf(1, "ready\n");
  if (strcmp(then, "user") == 0) burnt += burn(half);
  if (strcmp(then, "kernel") == 0) tell("kernel", stay_in_kernel(half));
  if (strcmp(then, "faults") == 0) fault(20000);
  tell("burn", burnt);
  if (strcmp(then, "abort") == 0) abort();
}
