/* A loop that nobody can improve: OpenBLAS's matrix product. */
#include <cblas.h>

#include "pair.h"

int main(void) {
  const int n = 1000;
  double* a = doubles(3L * n * n);
  MEASURE(10, 1,
          cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, a + n * n, n, 0,
                      a + 2 * n * n, n));
  free(a);
  return 0;
}
