// Loops that price options, on arrays as std::vector places them. Usage: finance KERNEL SIZE
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include "pair.h"

KERNEL void rollback(double* __restrict y, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.99 * (0.52 * x[i] + 0.48 * x[i + n]) - 0.01 * y[i];
}

KERNEL void variance(double* y, const double* x, long n) {
  double sum = 0;
#ifdef CURED
#pragma omp simd reduction(+ : sum)
#endif
  for (long i = 0; i < n; i++) sum += (x[i] - 1.5) * (x[i] - 1.5);
  *y = sum;
}

KERNEL void returns(double* __restrict y, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) {
#ifdef CURED
    const double per_share = 1 / x[i];
    y[i] = x[i + n] * per_share;
    y[i + n] = (x[i + n] - 0.2) * per_share;
#else
    const double price = x[i];
    y[i] = x[i + n] / price;
    y[i + n] = (x[i + n] - 0.2) / price;
#endif
  }
}

KERNEL void accrue(float* __restrict y, const float* __restrict x, long n) {
#ifdef CURED
  for (long i = 0; i < n; i++) y[i] = 1.02F * x[i] + 0.3F;
#else
  for (long i = 0; i < n; i++) y[i] = 1.02 * x[i] + 0.3;
#endif
}

KERNEL void normal(double* __restrict y, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.5 + 0.5 * std::erf(0.7071 * (x[i] - 1.2));
}

KERNEL void payoff(double* __restrict y, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.95 * std::fmax(x[i] - 1.5, 0.0);
}

KERNEL double value_of(double* legs, double rate) {
  legs[0] = 0.9 * rate;
  legs[1] = 1 - rate;
  legs[2] = rate * rate;
  return legs[0] - legs[1] + legs[2];
}

KERNEL void swaps(double* __restrict y, const double* __restrict x, long n) {
  const long count = opaque(6);
#ifdef CURED
  auto* legs = new double[count];
  for (long i = 0; i < n; i++) y[i] = value_of(legs, x[i]);
  delete[] legs;
#else
  for (long i = 0; i < n; i++) {
    auto* legs = new double[count];
    y[i] = value_of(legs, x[i]);
    delete[] legs;
  }
#endif
}

KERNEL void discount(double* __restrict trades, const double* /*x*/, long n) {
#ifdef CURED
  constexpr long fields = 1;
#else
  constexpr long fields = 10;
#endif
  for (long i = 0; i < n; i++) trades[fields * i] = 0.999 * trades[fields * i] + 0.001;
}

KERNEL void barrier(double* __restrict y, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) {
#ifdef CURED
    const double alive = 1.01 * x[i] - 0.4;
    const double rebate = 0.05 * x[i];
    y[i] = x[i] < 1.45 ? alive : rebate;
#else
    if (x[i] < 1.45) {
      y[i] = 1.01 * x[i] - 0.4;
    } else {
      y[i] = 0.05 * x[i];
    }
#endif
  }
}

KERNEL void basket(double* __restrict y, const double* __restrict x, long n) {
  const long assets = LENGTH(4);
  for (long path = 0; path < n; path++)
    for (long a = 0; a < assets; a++)
      y[path * assets + a] = 0.8 * y[path * assets + a] + 0.2 * x[path * assets + a];
}

template <int first, int last>
inline void follow_trends(double* trends, const double* x, long n) {
  std::array<double, last - first> kept;
#pragma GCC unroll 64
  for (int k = first; k < last; k++) kept[k - first] = trends[k];
  for (long i = 0; i < n; i++) {
#pragma GCC unroll 64
    for (int k = 0; k < last - first; k++) kept[k] = 0.8 * kept[k] + x[i + n];
  }
#pragma GCC unroll 64
  for (int k = first; k < last; k++) trends[k] = kept[k - first];
}

KERNEL void trends(double* y, const double* x, long n) {
#ifdef CURED
  follow_trends<0, 12>(y, x, n);
  follow_trends<12, 24>(y, x, n);
  follow_trends<24, 36>(y, x, n);
#else
  follow_trends<0, 36>(y, x, n);
#endif
}

KERNEL void reset(double* y, long n) {
#pragma omp parallel for num_threads(2)
  for (long i = 0; i < n; i++) y[i] = 0;
}

KERNEL void simulate(double* __restrict y, const double* __restrict x, long n) {
  reset(y, n);
#ifdef CURED
#pragma omp parallel for num_threads(2)
#endif
  for (long path = 0; path < n; path++) {
    double rate = x[path];
    for (long step = 0; step < n; step++) rate += 0.1 * (x[step] - rate);
    y[path] = rate;
  }
}

int main(int argc, char** argv) {
  const Case kernels[] = {{"rollback", rollback, 25, 8000000}, {"variance", variance, 25, 8000000},
                          {"returns", returns, 30, 8000000},   {"normal", normal, 10, 2000000},
                          {"payoff", payoff, 20, 4000000},     {"swaps", swaps, 15, 1500000},
                          {"discount", discount, 12, 4000000}, {"barrier", barrier, 25, 2500000},
                          {"basket", basket, 25, 4000000},     {"trends", trends, 6, 3000000},
                          {"simulate", simulate, 20, 0}};
  if (argc != 3) return 2;
  const std::string_view kernel = argv[1];
  const long n = strtol(argv[2], nullptr, 10);
  std::vector<double> x(n < 1000 ? 4 * n : 2 * n);
  std::vector<double> y(kernel == "discount" ? 10 * n : x.size());
  for (double& price : x) price = 1 + 1e-3 * (next_random() % 1000);
  MEASURE_NAMED(kernels, argv[1], y.data(), x.data(), n);
  if (kernel == "accrue") {
    const std::vector<float> notionals(x.begin(), x.begin() + n);
    std::vector<float> accrued(n);
    MEASURE(80, 1 + 10000000 / n, accrue(accrued.data(), notionals.data(), n));
  }
}
