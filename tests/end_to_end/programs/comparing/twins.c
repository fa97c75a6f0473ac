/* Two loops that inline one function, and whose steps the arguments set, in millions. -DEDITED gives the
 * second some work of its own, so that less than 90% of it is the inlined function. */
#include <stdio.h>
#include <stdlib.h>

#define TWICE(step) step step

static inline __attribute__((always_inline)) double settle(double value) {
  TWICE(TWICE(TWICE(TWICE(value = value * 0.5 + 1;))))
  return value;
}

__attribute__((noinline)) double first(long steps) {
  double value = 1;
  for (long step = 0; step < steps; ++step) value = settle(value);
  return value;
}

__attribute__((noinline)) double second(long steps) {
  double value = 3;
  for (long step = 0; step < steps; ++step) {
    value = settle(value);
#ifdef EDITED
    TWICE(TWICE(value = value * 0.25 + 2;))
#endif
  }
  return value;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  printf("%g\n", first(strtol(argv[1], NULL, 10) * 1000000) + second(strtol(argv[2], NULL, 10) * 1000000));
}
