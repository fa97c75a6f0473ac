// Spends the given seconds of CPU time in one loop, three quarters of them on behalf of often().
// Usage: two_callers SECONDS [crash]
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KEPT __attribute__((noinline, noipa))

static volatile double sink;

KEPT static double churn(double x) {
  for (long i = 0; i < 2000000; ++i) x = x * 0.5 + 1;
  return x;
}

KEPT static void spend(double seconds) {
  const clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
  while (clock() < end) sink = churn(sink);
}

KEPT static void often(double seconds) {
  spend(0.75 * seconds);
  sink += 1;
}

KEPT static void seldom(double seconds) {
  spend(0.25 * seconds);
  sink += 2;
}

int main(int argc, char** argv) {
  const double seconds = strtod(argv[1], NULL);
  puts("started");
  fflush(stdout);
  often(seconds);
  seldom(seconds);
  if (argc > 2) raise(SIGSEGV);
  printf("%f\n", (double)clock() / CLOCKS_PER_SEC);
  return 0;
}
