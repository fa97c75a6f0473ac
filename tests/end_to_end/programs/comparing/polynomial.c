/* One loop that gains from vectors, with its data in L1. */
#include <stdio.h>

static float in[1024], out[1024];

__attribute__((noinline)) void evaluate(float shift) {
  for (int i = 0; i < 1024; ++i) {
    const float x = in[i] + shift;
    out[i] = ((((x * 0.5F + 1) * x + 2) * x + 3) * x + 4) * x + 5;
  }
}

int main(int argc, char** argv) {
  for (int i = 0; i < 1024; ++i) in[i] = (float)(i * argc);
  for (int round = 0; round < 200000; ++round) evaluate((float)round);
  printf("%s: %g\n", argv[0], out[argc]);
}
