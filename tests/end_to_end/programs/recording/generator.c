/* Runs a copy of one of its functions from plain memory, and names it in a perf map, whose path it prints. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline, section("pattern"))) void model(unsigned long steps) {
  while (steps-- > 0) __asm__ volatile("");
}
extern char __start_pattern[], __stop_pattern[];

int main(void) {
  const size_t size = __stop_pattern - __start_pattern;
  char* code = mmap(0, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, __start_pattern, size);
  __builtin___clear_cache(code, code + size);
  ((void (*)(unsigned long))code)(400000000);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  fprintf(fopen(path, "w"), "damaged\n%lx %zx made at/run time\n", (unsigned long)code, size);
  puts(path);
}
