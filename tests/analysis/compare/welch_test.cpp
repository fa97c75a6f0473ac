#include "analysis/compare/welch.h"

#include <gtest/gtest.h>

#include <cmath>

namespace loopglass::profile::compare {
namespace {

// Two-sided 95% values of Student's t, by degrees of freedom.
constexpr double t_2 = 4.3027;
constexpr double t_4 = 2.7764;

TEST(Welch, EqualScattersHaveThePooledDegreesOfFreedom) {
  EXPECT_NEAR(welch_margin({3, 1}, {3, 1}).value_or(0), t_4 * std::sqrt(2.0 / 3), 1e-3);
}

TEST(Welch, ASteadySideAddsNoDegreesOfFreedom) {
  EXPECT_NEAR(welch_margin({3, 1}, {30, 0}).value_or(0), t_2 * std::sqrt(1.0 / 3), 1e-3);
}

TEST(Welch, ASingleMeasurementVariesAsTheRepeatedOneDoes) {
  EXPECT_NEAR(welch_margin({}, {3, 1}).value_or(0), t_2 * std::sqrt(1 + 1.0 / 3), 1e-3);
}

TEST(Welch, NeedsARepeat) {
  EXPECT_EQ(welch_margin({}, {}), std::nullopt);
  EXPECT_EQ(welch_margin({2, 0}, {2, 0}), 0.0);
}

}  // namespace
}  // namespace loopglass::profile::compare
