/* Its time and its result depend on how it was built and run, and not on the machine's speed. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) static void scale(double* y, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.5 * y[i] + 1;
}

int main(int count, char** words) {
  (void)words;
  static double y[4096];
  while (clock() < CLOCKS_PER_SEC / 50) scale(y, 4095 + count);
  long nap_ms = 200;
  int result = 42;
#ifdef __OPTIMIZE__
  nap_ms = 60;
#endif
#ifdef __FAST_MATH__
  nap_ms = 0;
  result = 43;
#endif
  nanosleep(&(struct timespec){0, nap_ms * 1000000}, NULL);
  printf("result %d, after %ld clock ticks\n", result, (long)clock());
  return 0;
}
