/* Spins on the clock and prints the percentage of the time that it lost to interruptions, which noise hides
   in a program's elapsed time. Usage: stolen_time SECONDS */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { windows = 21, shortest_gap_ns = 400 };

static long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

static double stolen_pct(long duration_ns) {
  const long begin = now_ns();
  long stolen = 0;
  long last = begin;
  while (last - begin < duration_ns) {
    const long now = now_ns();
    if (now - last > shortest_gap_ns) stolen += now - last;
    last = now;
  }
  return 100.0 * stolen / (last - begin);
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/* The median window, since other work on the machine comes in bursts and a profiler's does not. */
int main(int argc, char** argv) {
  if (argc != 2) return 2;
  double stolen[windows];
  for (int window = 0; window < windows; ++window)
    stolen[window] = stolen_pct(strtod(argv[1], NULL) * 1e9 / windows);
  qsort(stolen, windows, sizeof *stolen, ascending);
  printf("%f\n", stolen[windows / 2]);
}
