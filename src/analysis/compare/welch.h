#pragma once

#include <cstddef>
#include <optional>

namespace loopglass::profile::compare {

/// How much repeated measurements of one thing vary.
struct Scatter {
  std::size_t count = 1;
  std::optional<double> deviation;  // The sample standard deviation; empty for a single measurement.
};

/// Half the width of the 95% confidence interval for the difference of two means, by Welch's t-test. A single
/// measurement is taken to vary as much as the repeated one does. Empty if neither was repeated.
std::optional<double> welch_margin(const Scatter& a, const Scatter& b);

}  // namespace loopglass::profile::compare
