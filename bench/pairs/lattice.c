/* Loops over the sites of a lattice. Usage: lattice KERNEL SIZE */
#include <string.h>

#include "pair.h"

KERNEL void advance(double* restrict y, const double* restrict x, long n) {
  const long axes = LENGTH(3);
  for (long site = 0; site < n; site++)
    for (long axis = 0; axis < axes; axis++) y[site * axes + axis] += 0.01 * x[site * axes + axis];
}

KERNEL void collide(double* restrict y, const double* restrict x, long n) {
  const long directions = LENGTH(4);
  for (long site = 0; site < n; site++)
    for (long d = 0; d < directions; d++) y[site * directions + d] = 0.4 * x[site * directions + d] + 0.15;
}

KERNEL void stream(double* restrict y, const double* restrict x, long n) {
  for (long a = 1; a < n; a++)
    for (long b = 1; b < n; b++)
#ifdef CURED
      y[a * n + b] = 0.98 * x[a * n + b - 1];
#else
      y[b * n + a] = 0.98 * x[b * n + a - 1];
#endif
}

#define FOLLOW(first, count)                                                             \
  do {                                                                                   \
    double kept[count] = {0};                                                            \
    for (long i = 0; i < n; i++) {                                                       \
      _Pragma("GCC unroll 64") for (int k = 0; k < (count); k++) kept[k] =               \
          0.6 * kept[k] + x[3 * i + (first) + k];                                        \
    }                                                                                    \
    _Pragma("GCC unroll 64") for (int k = 0; k < (count); k++) y[(first) + k] = kept[k]; \
  } while (0)

KERNEL void probes(double* restrict y, const double* restrict x, long n) {
#ifdef CURED
  FOLLOW(0, 12);
  FOLLOW(12, 12);
#else
  FOLLOW(0, 24);
#endif
}

KERNEL void neighbours(double* restrict y, const double* restrict x, long n) {
  const unsigned width = opaque(32);
  const unsigned mask = opaque(2047);
#ifdef CURED
  const double* at = x + ((width + 1) & mask);
  const long row = width;
  for (long i = 0; i < n; i++) y[i] = at[i - 1] + at[i + 1] + at[i - row] + at[i + row];
#else
  for (unsigned i = 0; i < n; i++) {
    const unsigned site = i + width + 1;
    y[i] = x[(site - 1) & mask] + x[(site + 1) & mask] + x[(site - width) & mask] + x[(site + width) & mask];
  }
#endif
}

KERNEL void obstacles(double* restrict y, const double* restrict x, long n) {
#ifdef CURED
#pragma omp parallel for num_threads(2) schedule(dynamic, 10)
#else
#pragma omp parallel for num_threads(2)
#endif
  for (long site = 0; site < n; site++) {
    double value = 0;
    for (long step = site * site / n; step >= 0; step--) value = 0.3 * value + x[step];
    y[site] = value;
  }
}

int main(int argc, char** argv) {
  const Case kernels[] = {{"advance", advance, 20, 3000000},
                          {"collide", collide, 20, 4000000},
                          {"stream", stream, 30, 0},
                          {"probes", probes, 12, 3000000},
                          {"neighbours", neighbours, 25, 8000000},
                          {"obstacles", obstacles, 120, 0}};
  if (argc != 3) return 2;
  const long n = strtol(argv[2], NULL, 10);
  const long count = strcmp(argv[1], "stream") == 0 ? n * n : 4 * n + 64;
  double* x = doubles(count);
  double* y = doubles(count);
  MEASURE_NAMED(kernels, argv[1], y, x, n);
  free(x);
  free(y);
  return 0;
}
