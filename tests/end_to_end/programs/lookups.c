/* A loop of fixed length over one array, and one of varying length with a gather, whose addresses no sample
 * shows. */
#include <immintrin.h>
#include <time.h>

static double values[1000], table[4096];
static long long places[4000];
static volatile double sink;

__attribute__((noipa)) double fixed(const double* x, long n) {
  double sum = 0;
  for (long i = 0; i < n; i++) sum = sum * 0.5 + x[i];
  return sum;
}

__attribute__((noipa, target("avx2"))) double ragged(const __m256i_u* indices, long n) {
  __m256d sum = _mm256_setzero_pd();
  for (long i = 0; i < n; i++) sum += _mm256_i64gather_pd(table, indices[i], 8);
  return sum[0];
}

int main(void) {
  while (clock() < CLOCKS_PER_SEC / 2) {
    for (long n = 500; n < 1000; n += 10) sink = fixed(values, 1000) + ragged((__m256i_u*)places, n);
  }
  return 0;
}
