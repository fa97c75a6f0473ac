// A little of everything that a report shows: nested loops, a dependency, an inlined call, a callee and two
// unevenly loaded threads. It runs for about as many seconds of CPU time as its argument says.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { size = 256 };
static double grid[size][size];

static inline double damp(double value) { return value / (1.5 + value); }

__attribute__((noinline)) double settle(double value, int steps) {
  for (int step = 0; step < steps; ++step) {
    value = damp(value + 1.0);  // </script><img id=injected src=x>
  }
  return value;
}

__attribute__((noinline)) void smooth(int width) {
#pragma omp parallel for schedule(static)
  for (int row = 1; row < size - 1; ++row) {
    for (int column = 0; column < (row < size / 2 ? width / 4 : width); ++column) {
      grid[row][column] = 0.25 * (grid[row][column] + row) + 0.125;
    }
  }
}

int main(int argc, char** argv) {
  const double seconds = argc > 1 ? strtod(argv[1], NULL) : 0.3;
  volatile int steps = 40000;
  volatile int width = size - 1;
  double value = 1;
  while (clock() < seconds * CLOCKS_PER_SEC) {
    value = settle(value, steps);
    for (int pass = 0; pass < 4; ++pass) smooth(width);
  }
  printf("%g\n", value + grid[1][1]);
}
