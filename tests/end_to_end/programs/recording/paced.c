/* Steps of a millisecond by its own clock, half of each in first() and half in second(). */
#include "burn.h"

#define PHASE(name)                                                             \
  __attribute__((noinline)) void name(double end) {                             \
    while (thread_seconds() < end)                                              \
      for (int step = 0; step < 20000 + __LINE__; ++step) __asm__ volatile(""); \
  }
PHASE(first)
PHASE(second)

int main(void) {
  const double begin = thread_seconds();
  for (int step = 0; step < 600; ++step) {
    first(begin + (step + 0.5) / 1000);
    second(begin + (step + 1.0) / 1000);
  }
}
