/* Loops whose cure is in their arithmetic. Usage: arithmetic KERNEL ELEMENTS */
#include <math.h>
#include <string.h>

#include "pair.h"

KERNEL void blend(double* restrict y, const double* restrict a, const double* restrict b, long n) {
  for (long i = 0; i < n; i++) y[i] = (0.5 * a[i] + 0.25 * b[i]) * a[i] + 0.125 * b[i] * b[i];
}

KERNEL void lengths(double* restrict y, const double* restrict a, const double* restrict b, long n) {
  for (long i = 0; i < n; i++) y[i] = sqrt(a[i] * a[i] + b[i] * b[i]);
}

KERNEL void distance(double* y, const double* a, const double* b, long n) {
  double sum = 0;
#ifdef CURED
#pragma omp simd reduction(+ : sum)
#endif
  for (long i = 0; i < n; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  *y = sum;
}

KERNEL void smooth(double* y, const double* a, const double* b, long n) {
#ifdef CURED
  double last = y[0];
  for (long i = 1; i < n; i++) {
    y[i] = last = 0.5 * last + a[i];
    y[i + n] = b[i];
  }
#else
  for (long i = 1; i < n; i++) {
    y[i] = 0.5 * y[i - 1] + a[i];
    y[i + n] = b[i];
  }
#endif
}

KERNEL void normalize(double* restrict y, const double* restrict a, const double* restrict b, long n) {
  const double norm = b[7];
#ifdef CURED
  for (long i = 0; i < n; i++) y[i] = (a[i] + b[i]) * (1 / norm);
#else
  for (long i = 0; i < n; i++) y[i] = (a[i] + b[i]) / norm;
#endif
}

KERNEL void damp(double* restrict memory, const double* a, const double* b, long n) {
  float* y = (float*)memory;
  const float drive = (float)(*a - *b);
#ifdef CURED
  for (long i = 0; i < n; i++) y[i] = (0.3F * y[i] + 0.1F) * 0.9F + drive;
#else
  for (long i = 0; i < n; i++) y[i] = (0.3 * y[i] + 0.1) * 0.9 + drive;
#endif
}

KERNEL void decay(double* restrict y, const double* restrict a, const double* restrict b, long n) {
  for (long i = 0; i < n; i++) y[i] = b[i] * exp(-a[i]);
}

KERNEL void limit(double* restrict y, const double* restrict a, const double* restrict b, long n) {
  for (long i = 0; i < n; i++) y[i] = fmax(0.5 * a[i], fmin(b[i], 1.05));
}

typedef void Kernel(double*, const double*, const double*, long);

int main(int argc, char** argv) {
  const struct {
    const char* name;
    Kernel* run;
  } kernels[] = {{"blend", blend},         {"lengths", lengths}, {"distance", distance}, {"smooth", smooth},
                 {"normalize", normalize}, {"damp", damp},       {"decay", decay},       {"limit", limit}};
  if (argc != 3) return 2;
  const long n = strtol(argv[2], NULL, 10);
  double* y = doubles(4 * n + 256);
  memset(y, 0, n * sizeof *y);
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    if (strcmp(argv[1], kernels[k].name) == 0)
      MEASURE(n > 1000000 ? 8 : 30, 1 + 6000000 / n, kernels[k].run(y, y + 2 * n + 64, y + 3 * n + 128, n));
  }
  free(y);
  return 0;
}
