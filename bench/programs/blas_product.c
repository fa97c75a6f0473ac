/* Matrix products in the system's BLAS. Prints the FLOP that they need. */
#include <cblas.h>
#include <stdio.h>

enum { SIDE = 1000, PRODUCTS = 12 };

static double left[SIDE * SIDE], right[SIDE * SIDE], product[SIDE * SIDE];

int main(void) {
  for (int i = 0; i < SIDE * SIDE; i++) left[i] = right[i] = i % 7;
  for (int i = 0; i < PRODUCTS; i++)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, left, SIDE, right, SIDE, 0,
                product, SIDE);
  printf("%.0f\n", 2.0 * SIDE * SIDE * SIDE * PRODUCTS);
}
