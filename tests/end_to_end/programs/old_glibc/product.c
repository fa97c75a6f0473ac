/* 40 products of two matrices of 600 by 600. OpenBLAS starts its threads before main. */
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
            const int*, const double*, const int*, const double*, double*, const int*);

enum { order = 600 };
static double a[order * order], b[order * order], c[order * order];

int main(void) {
  const int n = order;
  const double one = 1;
  for (int round = 0; round < 40; ++round) dgemm_("N", "N", &n, &n, &n, &one, a, &n, b, &n, &one, c, &n);
}
