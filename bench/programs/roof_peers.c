// Prints the best GFLOP/s of OpenBLAS's dgemm, and the best GB/s of a plain OpenMP triad in main memory.
#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static double* filled(long count) {
  double* array = malloc(count * sizeof *array);
  if (array == NULL) abort();
#pragma omp parallel for
  for (long i = 0; i < count; i++) array[i] = 1;
  return array;
}

static double dgemm_gflops(int side, int runs) {
  double *a = filled((long)side * side), *b = filled((long)side * side), *c = filled((long)side * side),
         best_s = INFINITY;
  for (int run = 0; run < runs; run++) {
    const double start_s = omp_get_wtime();
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1, a, side, b, side, 1, c, side);
    best_s = fmin(best_s, omp_get_wtime() - start_s);
  }
  free(a), free(b), free(c);
  return 2e-9 * side * side * side / best_s;
}

static double triad_gb_per_s(long count, int runs) {
  double *a = filled(count), *b = filled(count), *c = filled(count), best_s = INFINITY;
  for (int run = 0; run < runs; run++) {
    const double start_s = omp_get_wtime();
#pragma omp parallel for
    for (long i = 0; i < count; i++) a[i] = b[i] + 3 * c[i];
    best_s = fmin(best_s, omp_get_wtime() - start_s);
  }
  free(a), free(b), free(c);
  return 1e-9 * 3 * sizeof(double) * (double)count / best_s;
}

int main(void) {
  const double gflops = dgemm_gflops(1152 * (int)ceil(cbrt(omp_get_max_threads())), 12);
  printf("%f %f\n", gflops, triad_gb_per_s(40L * 1000 * 1000, 12));
  return 0;
}
