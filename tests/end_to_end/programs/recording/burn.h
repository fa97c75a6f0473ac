/* Functions that use a known amount of CPU time, and say how much they really used. */
#pragma once
#include <stdio.h>
#include <time.h>

static inline double thread_seconds(void) {
  struct timespec clock;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &clock);
  return clock.tv_sec + clock.tv_nsec / 1e9;
}

static inline void tell(const char* name, double value) { dprintf(1, "%s=%f\n", name, value); }

/* The constant keeps the compiler from folding the functions into one. */
#define BURNER(name)                                      \
  __attribute__((noinline)) double name(double seconds) { \
    const double begin = thread_seconds();                \
    unsigned long state = __LINE__;                       \
    while (thread_seconds() < begin + seconds) {          \
      for (int step = 0; step < 200000; ++step) {         \
        state = state * 3 + __LINE__;                     \
        __asm__ volatile("" : "+r"(state));               \
      }                                                   \
    }                                                     \
    return thread_seconds() - begin;                      \
  }
