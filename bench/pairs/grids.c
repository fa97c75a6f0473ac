/* Loops over grids. Usage: grids KERNEL SIZE */
#include <string.h>

#include "pair.h"

KERNEL void wrap(double* restrict y, const double* restrict x, long n) {
  const long period = opaque(37);
#ifdef CURED
  for (long i = 0, at = 0; i < n; i++, at = at + 1 == period ? 0 : at + 1) y[i] = 0.5 * x[at];
#else
  for (long i = 0; i < n; i++) y[i] = 0.5 * x[i % period];
#endif
}

SMALL double cubic(double t) { return ((0.2 * t - 0.3) * t + 1.1) * t + 0.4; }

KERNEL void interpolate(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = cubic(x[i]);
}

KERNEL void sweeps(double* restrict y, const double* restrict x, long n) {
  const long passes = opaque(6);
#ifdef CURED
  const long block = 8000;
#else
  const long block = n;
#endif
  for (long first = 0; first < n; first += block)
    for (long pass = 0; pass < passes; pass++) {
      for (long i = first; i < first + block; i++) y[i] = 0.7 * y[i] + 0.3 * x[i];
      __asm__ volatile("" ::: "memory"); /* Or the compiler would fuse the passes itself. */
    }
}

static int* cells;

KERNEL void deposit(double* restrict y, const double* restrict x, long n) {
  const int* cell = cells;
  for (long i = 0; i < n; i++) y[cell[i]] += x[i];
}

KERNEL void source(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) {
#ifdef CURED
    const double heated = 0.9 * y[i] + 0.2 * x[i];
    const double cooled = 0.5 * y[i] + 0.1;
    y[i] = x[i] > 1.3 ? heated : cooled;
#else
    if (x[i] > 1.3) {
      y[i] = 0.9 * y[i] + 0.2 * x[i];
    } else {
      y[i] = 0.5 * y[i] + 0.1;
    }
#endif
  }
}

KERNEL void mix(double* restrict y, const double* restrict x, long n) {
#ifdef CURED
  const long species = 5;
#else
  const long species = opaque(5);
#endif
  for (long cell = 0; cell < n; cell++) {
    double mass = 0;
    for (long s = 0; s < species; s++) mass += x[s] * x[cell * species + s];
    y[cell] = mass;
  }
}

KERNEL void diffuse(double* restrict y, const double* restrict x, long n) {
  const unsigned mask = opaque(1023);
  const unsigned shift = opaque(2);
#ifdef CURED
  const double* at = x + (shift & mask);
  for (long i = 0; i < n; i++) y[i] = at[i] + at[i + 3] + at[i + 7];
#else
  for (unsigned i = 0; i < n; i++)
    y[i] = x[(i + shift) & mask] + x[(i + shift + 3) & mask] + x[(i + shift + 7) & mask];
#endif
}

KERNEL void refine(double* restrict y, const double* restrict x, long n) {
#ifdef CURED
#pragma omp parallel for num_threads(2) schedule(dynamic, 8)
#else
#pragma omp parallel for num_threads(2)
#endif
  for (long cell = 0; cell < n; cell++) {
    const long steps = cell < n / 3 ? n : n / 8;
    double value = 1;
    for (long step = 0; step < steps; step++) value = 0.4 * value + x[step];
    y[cell] = value;
  }
}

int main(int argc, char** argv) {
  const Case kernels[] = {{"wrap", wrap, 25, 4000000},       {"interpolate", interpolate, 25, 5000000},
                          {"sweeps", sweeps, 8, 0},          {"deposit", deposit, 8, 0},
                          {"source", source, 25, 2500000},   {"mix", mix, 25, 3000000},
                          {"diffuse", diffuse, 25, 8000000}, {"refine", refine, 120, 0}};
  if (argc != 3) return 2;
  const long n = strtol(argv[2], NULL, 10);
  const long inputs = n < 10000 ? 5 * n + 16 : n;
  double* x = doubles(inputs);
  double* y = doubles(n);
  for (long i = 0; i < inputs; i++) x[i] = 1 + 1e-3 * (next_random() % 1000);
  cells = malloc(n * sizeof *cells);
  for (long i = 0; i < n; i++) {
#ifdef CURED
    cells[i] = (int)i;
#else
    cells[i] = (int)(next_random() % n);
#endif
  }
  MEASURE_NAMED(kernels, argv[1], y, x, n);
  free(cells);
  free(x);
  free(y);
  return 0;
}
