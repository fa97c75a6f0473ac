/* Loops whose cure is in the way that they reach their data. Usage: access KERNEL SIZE */
#include <string.h>

#include "pair.h"

KERNEL void relax(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
#ifdef CURED
      y[i * n + j] = 0.9 * y[i * n + j] + 0.1 * x[i * n + j];
#else
      y[j * n + i] = 0.9 * y[j * n + i] + 0.1 * x[j * n + i];
#endif
}

enum { FIELDS = 16 };

KERNEL void drift(double* particles, long n) {
#ifdef CURED
  for (long i = 0; i < n; i++) particles[i] += 0.01;
#else
  for (long i = 0; i < n; i++) particles[FIELDS * i] += 0.01;
#endif
}

KERNEL void stream(double* restrict y, const double* restrict x, long n) {
#ifdef CURED
  for (long i = 0; i < n; i++) ((float*)y)[i] += 0.5F * ((const float*)x)[i];
#else
  for (long i = 0; i < n; i++) y[i] += 0.5 * x[i];
#endif
}

KERNEL void fetch(double* restrict y, const double* restrict x, const int* restrict at, long n) {
  for (long i = 0; i < n; i++) y[i] = 2 * x[at[i]];
}

KERNEL void upwind(double* restrict y, const double* restrict x, const double* restrict wind, long n) {
#ifdef CURED
  for (long i = 1; i < n - 1; i++) {
    const double left = x[i] - x[i - 1];
    const double right = 0.5 * (x[i + 1] - x[i]);
    y[i] = wind[i] > 0 ? left : right;
  }
#else
  for (long i = 1; i < n - 1; i++) {
    if (wind[i] > 0) {
      y[i] = x[i] - x[i - 1];
    } else {
      y[i] = 0.5 * (x[i + 1] - x[i]);
    }
  }
#endif
}

static int* shuffled(long n) {
  int* at = malloc(n * sizeof *at);
  for (long i = 0; i < n; i++) at[i] = (int)i;
#ifndef CURED
  for (long i = 0; i < n; i++) at[i] = (int)(next_random() % n);
#endif
  return at;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const char* kernel = argv[1];
  const long n = strtol(argv[2], NULL, 10);
  const long count = strcmp(kernel, "relax") == 0 ? n * n : strcmp(kernel, "drift") == 0 ? FIELDS * n : n;
  double* x = doubles(count);
  double* y = doubles(count);
  if (strcmp(kernel, "relax") == 0) MEASURE(10, 1 + 8000000 / count, relax(y, x, n));
  if (strcmp(kernel, "drift") == 0) MEASURE(12, 1 + 4000000 / n, drift(y, n));
  if (strcmp(kernel, "stream") == 0) {
    memset(x, 0, n * sizeof *x);
    memset(y, 0, n * sizeof *y);
    MEASURE(15, 1, stream(y, x, n));
  }
  if (strcmp(kernel, "fetch") == 0) {
    int* at = shuffled(n);
    MEASURE(6, 1, fetch(y, x, at, n));
    free(at);
  }
  if (strcmp(kernel, "upwind") == 0) {
    double* wind = doubles(n);
    for (long i = 0; i < n; i++) wind[i] = next_random() % 2 ? 1 : -1;
    MEASURE(20, 1 + 3000000 / n, upwind(y, x, wind, n));
    free(wind);
  }
  free(x);
  free(y);
  return 0;
}
