/* Loops of a reacting flow. Usage: chemistry KERNEL SIZE */
#include <math.h>
#include <string.h>

#include "pair.h"

KERNEL void react(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.8 * y[i] + 0.1 * x[i] * x[i + n] - 0.01 * y[i] * x[i];
}

KERNEL void speed(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 20.05 * sqrt(x[i]) + x[i + n];
}

KERNEL void enthalpy(double* restrict y, const double* restrict x, long n) {
  double sum = 0;
#ifdef CURED
#pragma omp simd reduction(+ : sum)
#endif
  for (long i = 0; i < n; i++) sum += x[i] * (1.2 + 0.3 * x[i + n]);
  *y = sum;
}

KERNEL void fractions(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) {
    const double total = x[i] + x[i + n] + 1;
#ifdef CURED
    const double inverse = 1 / total;
    y[i] = x[i] * inverse;
    y[i + n] = x[i + n] * inverse;
#else
    y[i] = x[i] / total;
    y[i + n] = x[i + n] / total;
#endif
  }
}

KERNEL void arrhenius(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 3e4 * x[i + n] * exp(-7.5 / x[i]);
}

KERNEL void activity(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.5 * tanh(x[i] - 1.4) + 0.5;
}

KERNEL void positive(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = fmax(x[i] - 0.7 * x[i + n], 1e-12);
}

KERNEL double combine(double* slopes, double rate) {
  slopes[0] = rate;
  slopes[1] = 0.5 * rate * rate;
  return slopes[0] + slopes[1];
}

KERNEL void stages(double* restrict y, const double* restrict x, long n) {
  const long bytes = opaque(64);
#ifdef CURED
  double* slopes = malloc(bytes);
  for (long i = 0; i < n; i++) y[i] = combine(slopes, x[i]);
  free(slopes);
#else
  for (long i = 0; i < n; i++) {
    double* slopes = malloc(bytes);
    y[i] = combine(slopes, x[i]);
    free(slopes);
  }
#endif
}

KERNEL void substeps(double* restrict y, const double* restrict x, long n) {
  const long steps = opaque(4);
#ifdef CURED
  const long block = 4000;
#else
  const long block = n;
#endif
  for (long first = 0; first < n; first += block)
    for (long step = 0; step < steps; step++)
      for (long i = first; i < first + block; i++) y[i] += 0.01 * (x[i] - y[i]);
}

static int* entries;

KERNEL void lookup(double* restrict y, const double* restrict x, long n) {
  const int* entry = entries;
  for (long i = 0; i < n; i++) y[i] = 0.5 * y[i] + x[entry[i]];
}

KERNEL void in_parallel(double* y, long n) {
#pragma omp parallel for num_threads(2)
  for (long i = 0; i < n; i++) y[i] *= 0.5;
}

KERNEL void equilibrate(double* restrict y, const double* restrict x, long n) {
  in_parallel(y, n);
#ifdef CURED
#pragma omp parallel for num_threads(2)
#endif
  for (long i = 0; i < n; i++) {
    double amount = x[i];
    for (long step = 0; step < n; step++) amount = amount * (0.9 - 0.01 * amount) + 0.2;
    y[i] = amount;
  }
}

int main(int argc, char** argv) {
  const Case kernels[] = {{"react", react, 25, 6000000},         {"speed", speed, 20, 4000000},
                          {"enthalpy", enthalpy, 25, 8000000},   {"fractions", fractions, 30, 8000000},
                          {"arrhenius", arrhenius, 15, 2000000}, {"activity", activity, 10, 2000000},
                          {"positive", positive, 20, 3000000},   {"stages", stages, 15, 1500000},
                          {"substeps", substeps, 8, 0},          {"lookup", lookup, 6, 0},
                          {"equilibrate", equilibrate, 20, 0}};
  if (argc != 3) return 2;
  const long n = strtol(argv[2], NULL, 10);
  const long count = n < 10000 ? 2 * n : n;
  double* x = doubles(count);
  double* y = doubles(count);
  entries = malloc(n * sizeof *entries);
  for (long i = 0; i < n; i++) {
#ifdef CURED
    entries[i] = (int)i;
#else
    entries[i] = (int)(next_random() % n);
#endif
  }
  MEASURE_NAMED(kernels, argv[1], y, x, n);
  free(entries);
  free(x);
  free(y);
  return 0;
}
