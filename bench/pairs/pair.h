/* What a before-and-after pair shares. Each is built twice: as it is, and with its cure (-DCURED). */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline))

/* Keeps the compiler from knowing a size or a factor. */
static inline long opaque(long value) {
  __asm__ volatile("" : "+r"(value));
  return value;
}

static inline double* doubles(long count) {
  double* values = (double*)aligned_alloc(64, (count * sizeof(double) + 127) / 64 * 64);
  for (long i = 0; i < count; i++) values[i] = 1 + 1e-4 * (double)(i % 997);
  return values;
}

static inline unsigned next_random(void) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(state >> 33);
}

static inline double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Makes about `rounds` times `calls` calls, and prints the best time of one. Noise only ever adds time, and
   short batches fit between its bursts. */
#define MEASURE(rounds, calls, call)                                      \
  do {                                                                    \
    const long batch = 1 + (calls) / 50;                                  \
    double best_s = 1e9;                                                  \
    for (long made = 0; made < (long)(rounds) * (calls); made += batch) { \
      const double start_s = now_s();                                     \
      for (long repeat = 0; repeat < batch; repeat++) {                   \
        call;                                                             \
        __asm__ volatile("" ::: "memory");                                \
      }                                                                   \
      const double spent_s = now_s() - start_s;                           \
      if (spent_s < best_s) best_s = spent_s;                             \
    }                                                                     \
    printf("%.6e\n", best_s / (double)batch);                             \
  } while (0)

typedef struct {
  const char* name;
  void (*run)(double* y, const double* x, long n);
  int rounds;
  long elements; /* A round. */
} Case;

/* Measures the one of the array's cases that has the name. */
#define MEASURE_NAMED(cases, wanted, y, x, n)                                                               \
  do {                                                                                                      \
    for (const Case* one = (cases); one < (cases) + sizeof(cases) / sizeof *(cases); one++) {               \
      if (strcmp(wanted, one->name) == 0) MEASURE(one->rounds, 1 + one->elements / (n), one->run(y, x, n)); \
    }                                                                                                       \
  } while (0)

/* A small function that only the cured build may inline. */
#ifdef CURED
#define SMALL static inline
#else
#define SMALL KERNEL
#endif

/* A short length that only the cured build knows. */
#ifdef CURED
#define LENGTH(length) (length)
#else
#define LENGTH(length) opaque(length)
#endif
