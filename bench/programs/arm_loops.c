/* Loops for bench/aarch64_cycles.py, which compiles them for several Arm cores. They are never run. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses
#define LOOP(name, type, body)                                                        \
  type name(long n, type* restrict a, const type* restrict b, const type* restrict c, \
            const int* restrict at, type s) {                                         \
    (void)a, (void)b, (void)c, (void)at, (void)s;                                     \
    type t = 0;                                                                       \
    for (long i = 0; i < n; i++) {                                                    \
      body;                                                                           \
    }                                                                                 \
    return t;                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

LOOP(scale, double, a[i] = s * b[i])
LOOP(triad, double, a[i] = b[i] + s * c[i])
LOOP(float_triad, float, a[i] = b[i] + s * c[i])
LOOP(sum, double, t += b[i])
LOOP(dot, double, t += b[i] * c[i])
LOOP(recurrence, double, t = t * s + b[i])
LOOP(largest, double, t = __builtin_fmax(t, b[i]))
LOOP(quotient, double, a[i] = b[i] / c[i])
LOOP(root, float, a[i] = __builtin_sqrtf(b[i]))
LOOP(polynomial, double, a[i] = ((((b[i] + 2) * b[i] + 3) * b[i] + 4) * b[i] + 5) * b[i] + s)
LOOP(stencil, double, a[i] = s * (b[i] + b[i + 1] + b[i + 2]) + c[i])
LOOP(strided, double, a[i] = b[8 * i] + c[i])
LOOP(complex_product, double, a[2 * i] = b[2 * i] * c[2 * i] - b[2 * i + 1] * c[2 * i + 1];
     a[2 * i + 1] = b[2 * i] * c[2 * i + 1] + b[2 * i + 1] * c[2 * i])
LOOP(gather, double, a[i] = s * b[at[i]])
LOOP(convert, double, a[i] = s * at[i])
LOOP(clamp, float, a[i] = b[i] < s ? b[i] : s)
LOOP(integer_add, int, a[i] = b[i] + c[i])
LOOP(integer_dot, int, t += b[i] * c[i])
LOOP(integer_quotient, long, a[i] = b[i] / s)
LOOP(hash, unsigned long, t = (t ^ b[i]) * 0x100000001b3)
