/* One loop that gains from vectors, with its data in L1. It runs for the CPU seconds that are given. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static float in[1024], out[1024];

__attribute__((noinline)) void evaluate(float shift) {
  for (int i = 0; i < 1024; ++i) {
    const float x = in[i] + shift;
    out[i] = ((((x * 0.5F + 1) * x + 2) * x + 3) * x + 4) * x + 5;
  }
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (int i = 0; i < 1024; ++i) in[i] = (float)(i * argc);
  while ((double)clock() < strtod(argv[1], NULL) * CLOCKS_PER_SEC)
    for (int round = 0; round < 2000; ++round) evaluate((float)round);
  printf("%s: %g\n", argv[0], out[argc]);
}
