// A portability layer in miniature: kernels are lambdas, and a policy decides how their loops run.
#pragma once

#include <cstddef>
#include <vector>

namespace portable {

struct Forward {};
struct Backward {};

template <class Body>
inline void run_loop(Forward /*policy*/, int count, Body&& body) {
  for (int i = 0; i < count; ++i) body(i);
}

template <class Body>
inline void run_loop(Backward /*policy*/, int count, Body&& body) {
  for (int i = count - 1; i >= 0; --i) body(i);
}

template <class Policy = Forward, class Body>
inline void forall(int count, Body&& body) {
  run_loop(Policy{}, count, body);
}

/// The second index runs fastest.
template <class Body>
inline void forall(int outer_count, int inner_count, Body&& body) {
  forall(outer_count, [&](int outer) { forall(inner_count, [&](int inner) { body(outer, inner); }); });
}

/// Stored row by row.
class Array2 {
 public:
  Array2(int rows, int columns, double value = 0) : columns_(columns), values_(rows * columns_, value) {}
  double& operator()(int row, int column) { return values_[row * columns_ + column]; }
  double operator()(int row, int column) const { return values_[row * columns_ + column]; }

 private:
  std::ptrdiff_t columns_;
  std::vector<double> values_;
};

}  // namespace portable
