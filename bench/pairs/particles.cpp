// Loops over particles. Usage: particles KERNEL COUNT
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include "pair.h"

KERNEL void kick(double* __restrict v, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) v[i] = 0.99 * v[i] + (0.1 - 0.02 * x[i] * x[i]) * x[i];
}

KERNEL void invert(double* __restrict y, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 1 / std::sqrt(x[i] + 0.01);
}

KERNEL void integrate(double* y, const double* x, long n) {
#ifdef CURED
  double position = y[0];
  for (long i = 1; i < n; i++) {
    y[i] = position += 0.01 * x[i];
    y[n + i] = x[i];
  }
#else
  for (long i = 1; i < n; i++) {
    y[i] = y[i - 1] + 0.01 * x[i];
    y[n + i] = x[i];
  }
#endif
}

KERNEL void rescale(double* __restrict y, const double* __restrict x, long n) {
  const double mass = x[3];
  const double length = x[5];
#ifdef CURED
  for (long i = 0; i < n; i++) y[i] = x[i] * (1 / mass) + y[i] * (1 / length) * 0.5;
#else
  for (long i = 0; i < n; i++) y[i] = x[i] / mass + y[i] / length * 0.5;
#endif
}

KERNEL void oscillate(double* __restrict y, const double* __restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = 0.3 * std::sin(2 * x[i]) + x[i];
}

struct Particle {
  std::array<double, 3> position, velocity, force;
  double mass, charge, temperature = 1;
};

#ifdef CURED
KERNEL void cool(std::vector<double>& temperatures) {
  for (double& temperature : temperatures) temperature = 0.999 * temperature + 0.001;
}
#else
KERNEL void cool(std::vector<Particle>& particles) {
  for (Particle& particle : particles) particle.temperature = 0.999 * particle.temperature + 0.001;
}
#endif

template <int first, int last>
inline void add_moments(double* sums, const double* x, long n) {
  std::array<double, last - first> kept{};
  for (long i = 0; i < n; i++) {
#pragma GCC unroll 64
    for (int k = first; k < last; k++) kept[k - first] = 0.5 * kept[k - first] + x[i + k];
  }
#pragma GCC unroll 64
  for (int k = first; k < last; k++) sums[k] = kept[k - first];
}

KERNEL void moments(double* y, const double* x, long n) {
#ifdef CURED
  add_moments<0, 12>(y, x, n);
  add_moments<12, 24>(y, x, n);
  add_moments<24, 36>(y, x, n);
#else
  add_moments<0, 36>(y, x, n);
#endif
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view kernel = argv[1];
  const long n = strtol(argv[2], nullptr, 10);
  double* y = doubles(3 * n + 256);
  const double* x = y + 2 * n + 128;
  const long calls = 1 + 5000000 / n;
  if (kernel == "kick") MEASURE(40, calls, kick(y, x, n));
  if (kernel == "invert") MEASURE(15, calls, invert(y, x, n));
  if (kernel == "integrate") MEASURE(15, calls, integrate(y, x, n));
  if (kernel == "rescale") MEASURE(50, calls, rescale(y, x, n));
  if (kernel == "oscillate") MEASURE(8, calls, oscillate(y, x, n));
  if (kernel == "moments") MEASURE(6, calls, moments(y, x, n));
#ifdef CURED
  std::vector<double> particles(n, 1);
#else
  std::vector<Particle> particles(n);
#endif
  if (kernel == "cool") MEASURE(40, calls, cool(particles));
  free(y);
}
