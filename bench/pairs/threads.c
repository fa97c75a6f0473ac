/* Loops whose cure is in how two threads share them. Usage: threads KERNEL */
#include <string.h>

#include "pair.h"

KERNEL void triangle(double* y, const double* x, long n) {
#ifdef CURED
#pragma omp parallel for num_threads(2) schedule(dynamic, 16)
#else
#pragma omp parallel for num_threads(2)
#endif
  for (long i = 0; i < n; i++) {
    double value = 0;
    for (long j = 0; j < i; j++) value = 0.5 * value + x[j];
    y[i] = value;
  }
}

KERNEL void prepare(double* y, const double* x, long n) {
#ifdef CURED
#pragma omp parallel for num_threads(2)
#endif
  for (long i = 0; i < n; i++) {
    double value = 0;
    for (long j = 0; j < n; j++) value = 0.5 * value + x[j];
    y[i] = value;
  }
}

int main(int argc, char** argv) {
  const long n = opaque(3000);
  double* x = doubles(n);
  double* y = doubles(n);
  if (argc > 1 && strcmp(argv[1], "triangle") == 0) MEASURE(40, 2, triangle(y, x, n));
  if (argc > 1 && strcmp(argv[1], "prepare") == 0) MEASURE(30, 1, (triangle(y, x, n / 10), prepare(y, x, n)));
  free(x);
  free(y);
  return 0;
}
