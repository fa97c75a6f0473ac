/* Its time is in OpenBLAS's hand-written dgemm kernel, which has a huge frame and no unwind table. */
#include <cblas.h>

#include "burn.h"

enum { size = 400 };
static double a[size * size], b[size * size], c[size * size];

__attribute__((noinline)) void multiply(void) {
  while (thread_seconds() < 0.4) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 1, a, size, b, size, 0, c, size);
  }
}

int main(void) { multiply(); }
