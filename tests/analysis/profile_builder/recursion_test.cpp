#include "analysis/profile_builder/recursion.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace loopglass::profile {
namespace {

constexpr SiteId in_main = 0;
constexpr SiteId in_even = 1;
constexpr SiteId in_odd = 2;
constexpr SiteId in_leaf = 3;

/// main calls `even`, which recurs 200 deep through itself and `odd`, and at last calls the leaf.
Stacks varied_recursion(int samples) {
  std::mt19937 dice(1);
  Stacks stacks;
  for (int sample = 0; sample < samples; ++sample) {
    std::vector<SiteId> sites = {in_leaf, in_even};
    for (int depth = 0; depth < 200; ++depth) sites.push_back(dice() % 2 == 0 ? in_even : in_odd);
    sites.insert(sites.end(), {in_even, in_main});
    stacks.all.push_back({.sites = sites, .time_s = 0.5});
  }
  return stacks;
}

TEST(Recursion, IsCollapsedOnlyWhereItWouldMakeAVastTree) {
  const CodeMap map{.sites = {{.function = 0}, {.function = 1}, {.function = 2}, {.function = 3}}};
  EXPECT_FALSE(collapse_vast_recursion(map, varied_recursion(400)));
  const Stacks collapsed = collapse_vast_recursion(map, varied_recursion(600)).value();
  ASSERT_EQ(collapsed.all.size(), 600U);
  for (const WeightedStack& stack : collapsed.all) {
    EXPECT_THAT(stack.sites, ::testing::ElementsAre(in_leaf, in_even, in_main));
    EXPECT_EQ(stack.time_s, 0.5);
  }
}

}  // namespace
}  // namespace loopglass::profile
