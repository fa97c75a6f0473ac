/* Walks a matrix whose shape is known only at run time. Usage: matrix_walks ROWS WIDTH */
#include <stdlib.h>
#include <time.h>

static volatile double sink;

__attribute__((noinline)) double column_dot(const double* matrix, const double* x, long width, long n) {
  double sum = 0;
  for (long i = 0; i < n; i++) sum += matrix[i * width] * x[i];
  return sum;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  long rows = strtol(argv[1], NULL, 10), width = strtol(argv[2], NULL, 10);
  double *matrix = calloc(rows * width, sizeof *matrix), *x = calloc(rows, sizeof *x);
  while (clock() < CLOCKS_PER_SEC / 2)
    for (long repeat = 0; repeat < 20 * width; repeat++) {
      x[0] = sink;
      sink = column_dot(matrix + repeat % width, x, width, rows);
    }
  free(matrix);
  free(x);
  return 0;
}
