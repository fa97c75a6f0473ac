// Loops over samples in single precision. Usage: signal KERNEL SIZE
#include <array>
#include <string_view>
#include <vector>

#include "pair.h"

KERNEL void gain(float* __restrict y, const float* __restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = x[i] * (1.5F - 0.5F * x[i] * x[i]) + 0.25F * y[i];
}

KERNEL void power(float* y, const float* x, long n) {
  float sum = 0;
#ifdef CURED
#pragma omp simd reduction(+ : sum)
#endif
  for (long i = 0; i < n; i++) sum += x[i] * x[i];
  *y = sum;
}

KERNEL void lowpass(float* y, float* rest, const float* x, long n) {
#ifdef CURED
  float last = y[0];
  for (long i = 1; i < n; i++) {
    y[i] = last = 0.9F * last + x[i];
    rest[i] = x[i] - last;
  }
#else
  for (long i = 1; i < n; i++) {
    y[i] = 0.9F * y[i - 1] + x[i];
    rest[i] = x[i] - y[i];
  }
#endif
}

KERNEL void blend(float* __restrict y, const float* __restrict x, long n) {
#ifdef CURED
  for (long i = 0; i < n; i++) y[i] = 0.35F * x[i] + 0.65F * y[i];
#else
  for (long i = 0; i < n; i++) y[i] = 0.35 * x[i] + 0.65 * y[i];
#endif
}

SMALL float soften(float sample, float drive) { return sample * (1 + drive) - drive * sample * sample; }

KERNEL void shape(float* __restrict y, const float* __restrict x, long n) {
  for (long i = 0; i < n; i++) y[i] = soften(x[i], y[i]) * 0.1F;
}

KERNEL void brighten(float* image, long n) {
  for (long a = 0; a < n; a++)
    for (long b = 0; b < n; b++)
#ifdef CURED
      image[a * n + b] = 0.9F * image[a * n + b] + 0.1F;
#else
      image[b * n + a] = 0.9F * image[b * n + a] + 0.1F;
#endif
}

KERNEL void rectify(float* __restrict y, const float* __restrict x, long n) {
  for (long i = 0; i < n; i++) {
#ifdef CURED
    const float kept = 0.9F * x[i] + 0.05F;
    const float turned = -0.3F * x[i];
    y[i] = x[i] > 0 ? kept : turned;
#else
    if (x[i] > 0) {
      y[i] = 0.9F * x[i] + 0.05F;
    } else {
      y[i] = -0.3F * x[i];
    }
#endif
  }
}

KERNEL void pan(float* __restrict y, const float* __restrict x, const float* __restrict weights, long n) {
#ifdef CURED
  const long channels = 2;
#else
  const long channels = opaque(2);
#endif
  for (long frame = 0; frame < n; frame++)
    for (long c = 0; c < channels; c++) y[frame * channels + c] = weights[c] * x[frame * channels + c];
}

template <int first, int last>
inline void run_filters(float* states, const float* x, long n) {
  std::array<float, last - first> kept;
#pragma GCC unroll 64
  for (int k = first; k < last; k++) kept[k - first] = states[k];
  for (long i = 0; i < n; i++) {
#pragma GCC unroll 64
    for (int k = first; k < last; k++) kept[k - first] = x[i + k] - 0.7F * kept[k - first];
  }
#pragma GCC unroll 64
  for (int k = first; k < last; k++) states[k] = kept[k - first];
}

KERNEL void resonate(float* y, const float* x, long n) {
#ifdef CURED
  run_filters<0, 10>(y, x, n);
  run_filters<10, 20>(y, x, n);
  run_filters<20, 30>(y, x, n);
#else
  run_filters<0, 30>(y, x, n);
#endif
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view kernel = argv[1];
  const long n = strtol(argv[2], nullptr, 10);
  const long count = kernel == "brighten" ? n * n : 2 * n + 64;
  std::vector<float> samples(2 * count);
  for (float& sample : samples) sample = 1e-3F * static_cast<float>(next_random() % 2000) - 1;
  float* y = samples.data();
  const float* x = y + count;
  const long calls = 1 + 8000000 / n;
  if (kernel == "gain") MEASURE(30, calls, gain(y, x, n));
  if (kernel == "power") MEASURE(20, calls, power(y, x, n));
  if (kernel == "lowpass") MEASURE(10, calls, lowpass(y, y + n, x, n));
  if (kernel == "blend") MEASURE(80, calls, blend(y, x, n));
  if (kernel == "shape") MEASURE(15, calls, shape(y, x, n));
  if (kernel == "brighten") MEASURE(12, 1, brighten(y, n));
  if (kernel == "rectify") MEASURE(8, calls, rectify(y, x, n));
  if (kernel == "pan") MEASURE(15, calls, pan(y, x, x + 2 * n, n));
  if (kernel == "resonate") MEASURE(4, calls, resonate(y, x, n));
}
