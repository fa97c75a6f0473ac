#include "analysis/compare/welch.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace loopglass::profile::compare {
namespace {

double student_95(double degrees_of_freedom) {
  return boost::math::quantile(boost::math::students_t(degrees_of_freedom), 0.975);
}

double variance_of_mean(double deviation, std::size_t count) {
  return deviation * deviation / static_cast<double>(count);
}

double degrees_of(const Scatter& scatter) { return static_cast<double>(scatter.count) - 1; }

}  // namespace

std::optional<double> welch_margin(const Scatter& a, const Scatter& b) {
  if (!a.deviation) return b.deviation ? welch_margin(b, a) : std::nullopt;
  const double of_a = variance_of_mean(*a.deviation, a.count);
  const double of_b = variance_of_mean(b.deviation.value_or(*a.deviation), b.count);
  const double variance = of_a + of_b;
  if (variance == 0) return 0;
  if (!b.deviation) return student_95(degrees_of(a)) * std::sqrt(variance);
  // The Welch-Satterthwaite equation.
  const double degrees = variance * variance / (of_a * of_a / degrees_of(a) + of_b * of_b / degrees_of(b));
  return student_95(degrees) * std::sqrt(variance);
}

}  // namespace loopglass::profile::compare
