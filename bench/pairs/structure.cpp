// Loops whose cure is in the code around their arithmetic. Usage: structure KERNEL
#include <string_view>
#include <vector>

#include "pair.h"

SMALL double flux(double left, double right) { return 0.5 * (left + right) - 0.1 * (right - left); }

KERNEL void fluxes(double* y, const double* x, long n) {
  for (long i = 0; i < n; i++) y[i] = flux(x[i], x[i + 1]);
}

KERNEL void rotate(double* __restrict y, const double* __restrict x, const double* __restrict m, long n,
                   long dimensions) {
#ifdef CURED
  dimensions = 3;
#endif
  for (long p = 0; p < n; p++)
    for (long d = 0; d < dimensions; d++) y[p * dimensions + d] = m[d] * x[p * dimensions + d] + 0.5;
}

KERNEL double fill_and_sum(double* scratch, const double* x, long size) {
  for (long k = 0; k < size; k++) scratch[k] = x[k];
  return scratch[0] + scratch[size - 1];
}

KERNEL void elements(double* y, const double* x, long n, long size) {
#ifdef CURED
  std::vector<double> scratch;
  scratch.reserve(size);
#endif
  for (long i = 0; i < n; i++) {
#ifndef CURED
    std::vector<double> scratch;
    scratch.reserve(size);
#endif
    y[i] = fill_and_sum(scratch.data(), x + i, size);
  }
}

struct Grid {
  unsigned columns;
  unsigned halo;
  unsigned mask;
};

KERNEL void gradient(double* __restrict y, const double* __restrict x, const Grid& grid, unsigned row,
                     unsigned n) {
#ifdef CURED
  const double* at = x + long{row} * grid.columns + grid.halo;
  const long columns = grid.columns;
  for (long i = 0; i < n; i++) y[i] = at[i + 1] - at[i - 1] + at[i + columns] - at[i - columns];
#else
  const auto at = [&](unsigned j, unsigned i) { return x[(j * grid.columns + i + grid.halo) & grid.mask]; };
  for (unsigned i = 0; i < n; i++) y[i] = at(row, i + 1) - at(row, i - 1) + at(row + 1, i) - at(row - 1, i);
#endif
}

/// More running averages than there are registers.
template <int first, int last>
inline void update_averages(double* averages, const double* x, long n) {
  double kept[last - first];
#pragma GCC unroll 64
  for (int k = first; k < last; k++) kept[k - first] = averages[k];
  for (long i = 0; i < n; i++) {
#pragma GCC unroll 64
    for (int k = first; k < last; k++) kept[k - first] = kept[k - first] * 0.5 + x[i];
  }
#pragma GCC unroll 64
  for (int k = first; k < last; k++) averages[k] = kept[k - first];
}

KERNEL void averages(double* y, const double* x, long n) {
#ifdef CURED
  update_averages<0, 14>(y, x, n);
  update_averages<14, 28>(y, x, n);
  update_averages<28, 42>(y, x, n);
#else
  update_averages<0, 42>(y, x, n);
#endif
}

int main(int argc, char** argv) {
  const std::string_view kernel = argc > 1 ? argv[1] : "";
  const long n = opaque(600);
  double* x = doubles(4 * n + 64);
  double* y = doubles(4 * n + 64);
  const Grid grid{static_cast<unsigned>(n + 2), 1, static_cast<unsigned>(opaque(0xffff))};
  if (kernel == "fluxes") MEASURE(30, 8000, fluxes(y, x, n));
  if (kernel == "rotate") MEASURE(30, 6000, rotate(y, x, x + 8, n, opaque(3)));
  if (kernel == "elements") MEASURE(30, 1000, elements(y, x, n, opaque(4)));
  if (kernel == "gradient") MEASURE(30, 12000, gradient(y, x, grid, opaque(1), n));
  if (kernel == "averages") MEASURE(30, 2500, averages(y, x, n));
  free(x);
  free(y);
}
