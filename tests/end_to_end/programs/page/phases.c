// Phases of known CPU time: a nest with a division, two inlined copies of one loop, integers, a walk down
// columns, and a library's loop.
#include <stdio.h>
#include <time.h>

#include "third_party/cube.h"

enum { size = 1024 };
static double matrix[size][size];
static volatile int count = size;

static int is_before(double seconds) { return clock() < seconds * CLOCKS_PER_SEC; }

__attribute__((noinline)) void divide(int n, double by) {
  for (int row = 0; row < n / 16; ++row) {
    for (int column = 0; column < n; ++column) matrix[row][column] = (matrix[row][column] + 1) / by;
  }
}

static inline __attribute__((always_inline)) double relax(double value, int steps) {
  for (int step = 0; step < steps; ++step) {
    value = value * 0.5 + 1;
  }
  return value;
}

__attribute__((noinline)) double relax_twice(double value) {
  value = relax(value, 40 * count);
  return relax(value + 3, 60 * count);
}

__attribute__((noinline)) unsigned scramble(unsigned state, int steps) {
  for (int step = 0; step < steps; ++step) state = (state ^ state >> 7) * 2654435761U;
  return state;
}

__attribute__((noinline)) void walk_columns(int n) {
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < n; ++row) matrix[row][column] += 1.5;
  }
}

__attribute__((noinline)) float shape(int n) {
  static float in[size], out[size];
  in[0] += 1;
  for (int pass = 0; pass < 100; ++pass) cube_all(out, in, n);
  return out[n - 1];
}

int main(void) {
  double value = 1;
  unsigned state = 1;
  while (is_before(0.2)) divide(count, 1.5 + count);
  while (is_before(0.4)) value = relax_twice(value);
  while (is_before(0.6)) state = scramble(state, 100 * count);
  while (is_before(0.8)) walk_columns(count);
  while (is_before(1.0)) value += shape(count);
  printf("%g %u\n", value + matrix[1][1], state);
}
