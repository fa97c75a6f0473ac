// Prints the measured core cycles of one iteration of each of many small loops whose data is in L1.
// Build it without vectorization or unrolling, so that a source iteration is a machine iteration.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#ifdef __AVX__
#define VECTOR __attribute__((vector_size(32)))
#else
#define VECTOR __attribute__((vector_size(16)))
#endif
typedef double doubles VECTOR;
typedef float floats VECTOR;
typedef uint32_t words VECTOR;
typedef uint8_t octets VECTOR;
typedef long double extended;

// clang-format off
// y is written, p and q are read, `at` holds indices, and a, b, c and d live in registers.
#define TUNING_LOOPS(X) \
  X(copy, double, y[i] = p[i]) \
  X(scale, floats, y[i] = p[i] * 3) \
  X(triad, double, y[i] = p[i] + s * q[i]) \
  X(vector_triad, doubles, y[i] = p[i] + s * q[i]) \
  X(sum, double, a += p[i]) \
  X(product, float, a *= p[i]) \
  X(two_sums, doubles, a += p[i]; b += q[i]) \
  X(four_dots, double, a += p[i] * q[i]; b += p[i + 1] * q[i]; c += p[i] * q[i + 2]; d += p[i + 3] * s) \
  X(maximum, double, a = a > p[i] ? a : p[i]) \
  X(kahan, double, b = p[i] - c; d = a + b; c = (d - a) - b; a = d) \
  X(quotient, double, y[i] = p[i] / q[i]) \
  X(vector_quotient, floats, y[i] = p[i] / q[i]) \
  X(root, double, y[i] = sqrt(p[i])) \
  X(continued_fraction, double, a = p[i] + 1 / a) \
  X(cubic, doubles, y[i] = ((p[i] * s + 2) * p[i] + 3) * p[i] + 4) \
  X(complex_product, double, y[2 * i] = p[2 * i] * q[i] - p[2 * i + 1] * s; y[2 * i + 1] = p[2 * i] * s + p[2 * i + 1] * q[i]) \
  X(stencil, double, y[i] = (p[i] + p[i + 9]) * s + p[i + 20] + p[i + 31]) \
  X(smooth_in_place, double, y[i + 1] = ((volatile double*)y)[i] * s + p[i]) \
  X(three_apart, doubles, y[i + 3] = y[i] * s + p[i]) \
  X(sum_in_memory, double, *(volatile double*)y += p[i]) \
  X(count_in_memory, uint64_t, *(volatile uint64_t*)y += p[i]) \
  X(integer_prefix, uint32_t, y[i + 1] = ((volatile uint32_t*)y)[i] + p[i]) \
  X(lookup, double, y[i] = p[at[i]] * q[i]) \
  X(chase, uint32_t, a = at[a]) \
  X(hash, uint64_t, a = (a ^ p[i]) * 0x9e3779b97f4a7c15) \
  X(xorshift, uint64_t, a ^= a << 13; a ^= a >> 7; a ^= a << 17; y[i] = a) \
  X(integer_mix, uint32_t, y[i] = (p[i] >> 3) + (q[i] & 0xff) + (p[i] ^ q[i])) \
  X(remainder_of, uint32_t, y[i] = (uint32_t)at[i] % (uint32_t)(at[i + 1] + 1)) \
  X(vector_integers, words, y[i] = p[i] * q[i] + (p[i] >> 2)) \
  X(to_double, double, y[i] = at[i] * s) \
  X(extended_sum, extended, a += at[i]) \
  X(extended_product, double, y[i] = (double)((extended)p[i] * q[i] + 1)) \
  GATHER(X(gather, doubles, y[i] = _mm256_i32gather_pd((const double*)p, _mm_loadu_si128((const __m128i*)(at + i)), 8)))

// These played no part in making the model.
#define HELD_OUT_LOOPS(X) \
  X(swap, float, a = y[i]; y[i] = y[i + 300]; y[i + 300] = a) \
  X(rotation, double, y[i] = p[i] * s - q[i] * 0.3; y[i + 300] = p[i] * 0.3 + q[i] * s) \
  X(vector_norm, floats, a += p[i] * p[i]) \
  X(distance, double, y[i] = 1 / sqrt(p[i] * p[i] + q[i] * q[i])) \
  X(rational, doubles, y[i] = (p[i] * s + 1) / (q[i] * q[i] + 2)) \
  X(clamp, float, y[i] = fabsf(p[i] - q[i]) * 2 + (p[i] < q[i] ? p[i] : q[i])) \
  X(oscillator, double, a += s * b; b -= s * a; y[i] = a) \
  X(tridiagonal, double, y[i + 1] = (p[i] - ((volatile double*)y)[i]) / q[i]) \
  X(two_apart, float, ((volatile float*)y)[i + 2] = ((volatile float*)y)[i] * 0.5F + p[i]) \
  X(scatter_add, double, y[at[i]] += p[i]) \
  X(sparse_dot, double, a += p[i] * q[at[i]]) \
  X(filter, floats, y[i] = p[i] * 2 + p[i + 4] * 3 + p[i + 8] * 5 + q[i] * 7 + q[i + 4] * 9) \
  X(checksum, uint32_t, a += p[i]; b += a; c ^= b >> 5) \
  X(by_constant, uint64_t, y[i] = p[i] / 10 + q[i] % 7) \
  X(long_quotient, int64_t, y[i] = (at[i] + 100000L) / (at[i + 1] + 3L)) \
  X(bytes, octets, y[i] = (p[i] + q[i]) ^ (p[i] & 0x7f)) \
  X(truncate_to_index, int32_t, y[i] = (int32_t)(((const double*)p)[i] * s)) \
  X(mixed_precision, float, y[i] = (float)(p[i] * s + q[i]))

#ifdef __AVX2__
#define GATHER(loop) loop
#else
#define GATHER(loop)
#endif

#define DEFINE(name, Type, ...) \
  __attribute__((noinline)) void loop_##name(long n, void* out, const void* left, const void* right, const int* at, double s) { \
    (void)at, (void)s; \
    Type* y = out; \
    const Type *p = left, *q = right; \
    Type a = (Type){0} + 1, b = a, c = a, d = a; \
    for (long i = 0; i < n; i++) { __VA_ARGS__; } \
    ((Type*)results)[0] = a + b + c + d; \
  }
#define TUNING(name, Type, ...) {#name, "tuning", sizeof(Type), loop_##name},
#define HELD_OUT(name, Type, ...) {#name, "held-out", sizeof(Type), loop_##name},
// clang-format on

_Alignas(64) char results[64];
TUNING_LOOPS(DEFINE)
HELD_OUT_LOOPS(DEFINE)

enum { few = 80, many = 208, calls = 16, array_bytes = 8192 + 320, chain = 20000 };

static struct {
  const char *name, *set;
  size_t element_bytes;
  void (*volatile run)(long, void*, const void*, const void*, const int*, double);
  double best_s[2];
} loops[] = {TUNING_LOOPS(TUNING) HELD_OUT_LOOPS(HELD_OUT)};

// The inputs lie just after the output modulo 4 KB, so no load seems to follow a store to its address.
static _Alignas(4096) uint64_t arrays[3][array_bytes / 8];
static int at[2 * many + 16];

static double now_s(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)(time.tv_sec % 100000) + 1e-9 * (double)time.tv_nsec;
}

static double cycle_s(void) {
  register long sum = 0, step = 3;
  const double start_s = now_s();
#ifdef __x86_64__
  __asm__ volatile("mov $200, %%ecx\n1:\n.rept 100\nadd %1, %0\n.endr\ndec %%ecx\njnz 1b"
                   : "+r"(sum)
                   : "r"(step)
                   : "rcx");
#else
  __asm__ volatile("mov x9, 200\n1:\n.rept 100\nadd %0, %0, %1\n.endr\nsubs x9, x9, 1\nb.ne 1b"
                   : "+r"(sum)
                   : "r"(step)
                   : "x9");
#endif
  return (now_s() - start_s) / chain;
}

// As many as fit in L1, so that the branch predictor misses the end of both the short and the long run.
static long iterations_of(size_t loop, int is_long) {
  return (is_long ? many : few) * (loops[loop].element_bytes < 32 ? 2L : 1L);
}

static double time_s(size_t loop, long iterations) {
  const double start_s = now_s();
  for (int call = 0; call < calls; call++) {
    loops[loop].run(iterations, arrays[0], arrays[1], arrays[2], at, 0.5);
    // The chains of two calls must not overlap.
#ifdef __x86_64__
    __asm__ volatile("lfence");
#else
    __asm__ volatile("dsb sy\nisb");
#endif
  }
  return now_s() - start_s;
}

// Ordinary numbers near one, whether read as doubles or as floats.
static void fill(uint64_t* array) {
  for (size_t i = 0; i < array_bytes / 8; i++) array[i] = 0x3ff3a5a53f81a5a5 + i * 0x100000001;
}

int main(int argc, char** argv) {
  const size_t count = sizeof loops / sizeof *loops;
  double cycle = 1;
  for (int i = 0; i < 2 * many + 16; i++) at[i] = (i * 37 + 11) % many;
  fill(arrays[1]);
  fill(arrays[2]);
  for (size_t loop = 0; loop < count; loop++) loops[loop].best_s[0] = loops[loop].best_s[1] = 1;
  for (const double end_s = now_s() + (argc > 1 ? strtod(argv[1], NULL) : 3); now_s() < end_s;) {
    for (size_t loop = 0; loop < count; loop++) {
      cycle = fmin(cycle, cycle_s());
      fill(arrays[0]);
      for (int size = 0; size < 2; size++)
        for (int repeat = 0; repeat < 3; repeat++)
          loops[loop].best_s[size] = fmin(loops[loop].best_s[size], time_s(loop, iterations_of(loop, size)));
    }
  }
  for (size_t loop = 0; loop < count; loop++)
    printf("loop_%s %s %.3f\n", loops[loop].name, loops[loop].set,
           (loops[loop].best_s[1] - loops[loop].best_s[0]) / calls /
               (double)(iterations_of(loop, 1) - iterations_of(loop, 0)) / cycle);
  return 0;
}
