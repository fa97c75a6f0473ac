#include "collect/count/same_work.h"

#include <gmock/gmock.h>

namespace loopglass::count {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::uint64_t second_ns = 1'000'000'000;

/// Two functions of one block each, with 900 and 100 samples, and a second run that repeats the first.
class SameWork : public ::testing::Test {
 protected:
  SameWork() {
    for (const auto& [address, samples] : {std::pair{0x100U, 900U}, {0x200U, 100U}}) {
      const AddressRange range{{address}, {address + 16}};
      plan.functions.push_back({.module_key = "key", .entry = range.begin, .blocks = {{range, {address}}}});
      counts.functions.push_back({.module_key = "key", .entry = range.begin, .blocks = {{range, 5000}}});
      first.addresses["key"][{address + 4}] = {samples, samples * second_ns / 1000, {0}};
    }
  }

  /// Whether each function keeps its counts.
  std::vector<bool> check() {
    check_same_work(first, second, plan, counts);
    return {!counts.functions[0].blocks.empty(), !counts.functions[1].blocks.empty()};
  }

  FirstRun first{.commands = {{"./app", "100"}}, .cpu_ns = second_ns};
  SecondRun second{.command = {"/opt/app", "100"}, .cpu_ns = second_ns, .counting_processes = 1};
  Plan plan;
  experiment::Counts counts;
};

TEST_F(SameWork, ARepeatedRunNeedsNoNote) {
  EXPECT_THAT(check(), ElementsAre(true, true));
  EXPECT_THAT(counts.notes, IsEmpty());
}

TEST_F(SameWork, TheCostOfCountingExplainsALongerRun) {
  second.cpu_ns = 5 * second_ns;
  second.counter_updates = 2'000'000'000;
  EXPECT_THAT(check(), ElementsAre(true, true));
  EXPECT_THAT(counts.notes, IsEmpty());
}

TEST_F(SameWork, AnOddTimeGetsANote) {
  second.cpu_ns = 5 * second_ns / 2;
  EXPECT_THAT(check(), ElementsAre(true, true));
  EXPECT_THAT(counts.notes, ElementsAre(HasSubstr("2.50 s of CPU time")));
}

TEST_F(SameWork, ATenthOfTheTimeVoidsTheCounts) {
  second.cpu_ns = second_ns / 10;
  EXPECT_THAT(check(), ElementsAre(false, false));
  EXPECT_THAT(counts.notes, ElementsAre(HasSubstr("did other work")));
}

TEST_F(SameWork, AnotherCommandAloneGetsANote) {
  second.command = {"./app", "100", "--log=b"};
  EXPECT_THAT(check(), ElementsAre(true, true));
  EXPECT_THAT(counts.notes, ElementsAre(HasSubstr("another command")));
}

TEST_F(SameWork, AnotherCommandThatTakesLongerVoidsTheCounts) {
  second.command = {"./app", "150"};
  second.cpu_ns = 3 * second_ns / 2;
  EXPECT_THAT(check(), ElementsAre(false, false));
}

TEST_F(SameWork, ASampledFunctionThatNeverRanLosesItsCounts) {
  counts.functions[1].blocks[0].executions = 0;
  EXPECT_THAT(check(), ElementsAre(true, false));
  EXPECT_THAT(counts.notes, ElementsAre(HasSubstr("10% of the samples")));
}

TEST_F(SameWork, AProcessThatDidNotCountVoidsTheCounts) {
  first.addresses["key"][{0x104}].processes = {0, 1};
  EXPECT_THAT(check(), ElementsAre(false, false));
  EXPECT_THAT(counts.notes, ElementsAre(HasSubstr("1 of the 2 processes")));
}

TEST_F(SameWork, CodeThatWasNeverPatchedIsNotTakenForOtherWork) {
  for (experiment::FunctionCounts& function : counts.functions) function.blocks[0].executions = 0;
  second.unpatched_modules["key"] = "The true cause.";
  EXPECT_THAT(check(), ElementsAre(false, false));
  EXPECT_THAT(counts.notes, ElementsAre("The counts are left out. The true cause."));
}

TEST_F(SameWork, ASmallLibraryThatWasNeverPatchedLosesOnlyItsOwnCounts) {
  first.addresses["plugin"].insert(first.addresses["key"].extract(FileOffset{0x204}));
  plan.functions[1].module_key = "plugin";
  counts.functions[1].blocks[0].executions = 0;
  second.unpatched_modules["plugin"] = "The true cause.";
  EXPECT_THAT(check(), ElementsAre(true, false));
  EXPECT_EQ(counts.functions[1].refusal, "The true cause.");
  EXPECT_THAT(counts.notes, IsEmpty());
}

TEST_F(SameWork, ALauncherMayStandOnEitherSide) {
  second.command = {"mpirun", "-np", "2", "./app", "100"};
  EXPECT_FALSE(has_same_command(first, second));
  first.under_launcher = true;
  EXPECT_TRUE(has_same_command(first, second));
}

}  // namespace
}  // namespace loopglass::count
