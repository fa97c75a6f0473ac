/* Loops of a plasma code. Usage: plasma KERNEL SIZE */
#include <math.h>

#include "pair.h"

KERNEL void push(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.97 * y[i] + 0.02 * (x[i] - 0.3 * x[i + n]);
}

KERNEL void lorentz(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = sqrt(1 + x[i] * x[i]);
}

KERNEL void charge(double* restrict y, const double* restrict x, long n) {
  double sum = 0;
#ifdef CURED
#pragma omp simd reduction(+ : sum)
#endif
  for (long i = 0; i < n; i++) sum += x[i] - x[i + n];
  *y = sum;
}

KERNEL void accumulate(double* y, const double* x, long n) {
  double* field = y + opaque(n);
#ifdef CURED
  double last = y[0];
  for (long i = 1; i < n; i++) {
    y[i] = last = last + 0.01 * x[i];
    field[i] = -last;
  }
#else
  for (long i = 1; i < n; i++) {
    y[i] = y[i - 1] + 0.01 * x[i];
    field[i] = -y[i];
  }
#endif
}

KERNEL void mobility(double* restrict y, const double* restrict x, long n) {
  const double mass = x[3];
#ifdef CURED
  const double inverse = 1 / mass;
  for (long i = 0; i < n; i++) y[i] = (0.4 * x[i] + 0.1) * inverse;
#else
  for (long i = 0; i < n; i++) y[i] = (0.4 * x[i] + 0.1) / mass;
#endif
}

KERNEL void thermal(double* restrict out, const double* restrict in, long n) {
  float* y = (float*)out;
  const float* x = (const float*)in;
#ifdef CURED
  for (long i = 0; i < n; i++) y[i] = 1.5F * x[i] * x[i + n] - 0.2F * x[i];
#else
  for (long i = 0; i < n; i++) y[i] = 1.5 * x[i] * x[i + n] - 0.2 * x[i];
#endif
}

KERNEL void coulomb(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 23 - log10(x[i] * x[i + n]);
}

KERNEL void ionize(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.3 * pow(x[i], 1.7);
}

SMALL double weight(double distance) { return 0.75 - distance * distance; }

KERNEL void spread(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = x[i + n] * weight(x[i] - 1.5);
}

KERNEL void curl(double* restrict y, const double* restrict x, long n) {
  for (long a = 0; a < n - 1; a++)
    for (long b = 0; b < n - 1; b++)
#ifdef CURED
      y[a * n + b] += 0.1 * (x[a * n + b + 1] - x[a * n + b]);
#else
      y[b * n + a] += 0.1 * (x[b * n + a + 1] - x[b * n + a]);
#endif
}

KERNEL void subcycle(double* restrict y, const double* restrict x, long n) {
  const long cycles = opaque(5);
#ifdef CURED
  const long block = 5000;
#else
  const long block = n;
#endif
  for (long first = 0; first < n; first += block)
    for (long cycle = 0; cycle < cycles; cycle++) {
      for (long i = first; i < first + block; i++) y[i] = 0.9 * y[i] + 0.05 * x[i];
      __asm__ volatile("" ::: "memory"); /* Or the compiler would fuse the cycles itself. */
    }
}

static int* cells;

KERNEL void gather(double* restrict y, const double* restrict x, long n) {
  const int* cell = cells;
  for (long i = 0; i < n; i++) y[i] += 0.1 * x[cell[i]];
}

KERNEL void absorb(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) {
#ifdef CURED
    const double outside = 0.2 * x[i] * x[i];
    const double inside = x[i] + 0.1;
    y[i] = x[i] > 1.6 ? outside : inside;
#else
    if (x[i] > 1.6) {
      y[i] = 0.2 * x[i] * x[i];
    } else {
      y[i] = x[i] + 0.1;
    }
#endif
  }
}

KERNEL void move(double* restrict y, const double* restrict x, long n) {
  const long dimensions = LENGTH(2);
  for (long p = 0; p < n; p++)
    for (long d = 0; d < dimensions; d++)
      y[p * dimensions + d] = 0.5 * y[p * dimensions + d] + x[p * dimensions + d];
}

KERNEL void periodic(double* restrict y, const double* restrict x, long n) {
  const unsigned mask = opaque(4095);
  const unsigned row = opaque(24);
#ifdef CURED
  const double* at = x + (row & mask);
  const long pitch = row;
  for (long i = 0; i < n; i++) y[i] = at[i + pitch] - at[i - pitch] + at[i + 2] - at[i - 2];
#else
  for (unsigned i = 0; i < n; i++)
    y[i] = x[(i + 2 * row) & mask] - x[i & mask] + x[(i + row + 2) & mask] - x[(i + row - 2) & mask];
#endif
}

KERNEL void orbits(double* restrict y, const double* restrict x, long n) {
#ifdef CURED
#pragma omp parallel for num_threads(2) schedule(dynamic, 4)
#else
#pragma omp parallel for num_threads(2)
#endif
  for (long p = 0; p < n; p++) {
    double phase = 0;
    for (long step = p; step < n; step++) phase = 0.6 * phase + x[step];
    y[p] = phase;
  }
}

int main(int argc, char** argv) {
  const Case kernels[] = {{"push", push, 25, 8000000},          {"lorentz", lorentz, 20, 4000000},
                          {"charge", charge, 25, 8000000},      {"accumulate", accumulate, 15, 4000000},
                          {"mobility", mobility, 50, 10000000}, {"thermal", thermal, 60, 10000000},
                          {"coulomb", coulomb, 12, 2000000},    {"ionize", ionize, 10, 1500000},
                          {"spread", spread, 25, 5000000},      {"curl", curl, 10, 0},
                          {"subcycle", subcycle, 8, 0},         {"gather", gather, 6, 0},
                          {"absorb", absorb, 25, 2500000},      {"move", move, 25, 5000000},
                          {"periodic", periodic, 25, 8000000},  {"orbits", orbits, 120, 0}};
  if (argc != 3) return 2;
  const long n = strtol(argv[2], NULL, 10);
  const long count = strcmp(argv[1], "curl") == 0 ? n * n : n < 1000000 ? 2 * n + 64 : n;
  double* x = doubles(count);
  double* y = doubles(count);
  for (long i = 0; i < count; i++) x[i] = 1 + 1e-3 * (next_random() % 1000);
  if (strcmp(argv[1], "thermal") == 0) {
    for (long i = 0; i < 2 * n; i++) ((float*)x)[i] = 1.25F;
  }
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
