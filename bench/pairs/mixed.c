/* Loops of several kinds, with one array in and one out. Usage: mixed KERNEL SIZE */
#include <math.h>
#include <string.h>

#include "pair.h"

KERNEL void relax_line(double* restrict y, const double* restrict x, long n) {
  for (long i = 1; i < n - 1; i++) y[i] = 0.6 * x[i] + 0.2 * (x[i - 1] + x[i + 1]);
}

KERNEL void saturate(double* restrict out, const double* restrict in, long n) {
  int* y = (int*)out;
  const int* x = (const int*)in;
  for (long i = 0; i < n; i++) y[i] = ((x[i] >> 4) + 17) & 255;
}

KERNEL void total(double* y, const double* x, long n) {
#ifdef CURED
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (long i = 0; i < n; i++) sum += x[i] * x[i];
  *y = sum;
#else
  *y = 0;
  for (long i = 0; i < n; i++) *y += x[i] * x[i];
#endif
}

KERNEL void primitives(double* restrict y, const double* restrict x, long n) {
#pragma omp simd
  for (long i = 0; i < n; i++) {
#ifdef CURED
    const double volume = 1 / x[i];
    y[i] = x[i + n] * volume;
    y[i + n] = x[i + 2 * n] * volume;
    y[i + 2 * n] = x[i + 3 * n] * volume;
#else
    const double density = x[i];
    y[i] = x[i + n] / density;
    y[i + n] = x[i + 2 * n] / density;
    y[i + 2 * n] = x[i + 3 * n] / density;
#endif
  }
}

KERNEL void heat(double* restrict out, const double* restrict in, long n) {
  float* y = (float*)out;
  const float* x = (const float*)in;
#ifdef CURED
  for (long i = 0; i < n; i++) y[i] = 0.8F * x[i] + 0.1F * x[i + n];
#else
  for (long i = 0; i < n; i++) y[i] = 0.8 * x[i] + 0.1 * x[i + n];
#endif
}

KERNEL void entropy(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = -x[i] * log(x[i] + 2);
}

KERNEL void square_all(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
#ifdef CURED
      y[i * n + j] = x[i * n + j] * x[i * n + j];
#else
      y[j * n + i] = x[j * n + i] * x[j * n + i];
#endif
}

KERNEL void bounce(double* restrict y, const double* restrict x, long n) {
  for (long i = 0; i < n; i++) {
#ifdef CURED
    const double reflected = 3 - x[i];
    const double moved = 1.1 * x[i];
    y[i] = x[i] > 1.5 ? reflected : moved;
#else
    if (x[i] > 1.5) {
      y[i] = 3 - x[i];
    } else {
      y[i] = 1.1 * x[i];
    }
#endif
  }
}

typedef void Kernel(double*, const double*, long);

int main(int argc, char** argv) {
  const struct {
    const char* name;
    Kernel* run;
  } kernels[] = {{"relax_line", relax_line}, {"saturate", saturate}, {"total", total},
                 {"primitives", primitives}, {"heat", heat},         {"entropy", entropy},
                 {"square_all", square_all}, {"bounce", bounce}};
  if (argc != 3) return 2;
  const long n = strtol(argv[2], NULL, 10);
  const long work = strcmp(argv[1], "square_all") == 0 ? n * n : n;
  const long room = work > 4 * n ? work : 4 * n;
  double* x = doubles(2 * room + 80);
  for (long i = 0; i < n; i++) {
    if (strcmp(argv[1], "heat") == 0) {
      ((float*)x)[i] = ((float*)x)[i + n] = 1;
    } else {
      x[i] = 1 + 1e-3 * (next_random() % 1000);
    }
  }
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    if (strcmp(argv[1], kernels[k].name) == 0)
      MEASURE(work > 1000000 ? 8 : 25, 1 + 5000000 / work, kernels[k].run(x + room + 72, x, n));
  }
  free(x);
  return 0;
}
