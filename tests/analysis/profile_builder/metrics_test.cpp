#include <gmock/gmock.h>

#include "analysis/profile_builder/build.h"
#include "experiment/folder.h"
#include "experiment/recording_writer.h"
#include "harness/scratch.h"

namespace loopglass::profile {
namespace {

using experiment::Metric;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::uint64_t ms = 1'000'000;

/// Two ranks that each spend 100 ms in one generated function.
class RanksWithMetrics : public ::testing::Test {
 protected:
  struct Sampled {
    Metric metric;
    std::uint64_t weight;
    std::uint64_t samples = 100;
  };

  void add_rank(std::uint32_t rank, const std::vector<Sampled>& all_sampled) {
    experiment::Header header{.host = {.cpu = "skylake"}, .rank = rank, .world_size = 2, .metrics = {}};
    for (const Sampled& sampled : all_sampled) header.metrics.push_back(sampled.metric);
    experiment::RecordingWriter writer(
        experiment::begin_recording(scratch_ / "run", "", experiment::JobMember{rank, 2}).file, header);
    const auto thread = writer.add_thread({.process = writer.add_process({.pid = 1 + rank})});
    const auto module = writer.add_module({experiment::ModuleKind::anonymous, "[anonymous]"});
    const auto location = writer.intern({module, {0x1000 + rank}});
    for (std::size_t index = 0; index < all_sampled.size(); ++index) {
      for (std::uint64_t i = 0; i < all_sampled[index].samples; ++i) {
        writer.add_sample({i * ms, all_sampled[index].weight, thread, location, experiment::no_path,
                           static_cast<experiment::MetricIndex>(index)});
      }
    }
    writer.flush({});
    writer.add_code_name({location, "made/at/run_time"});
    writer.flush({.wall_ns = 100 * ms, .exit_status = 0});
  }

  Profile build() { return build_profile(experiment::Experiment::open(scratch_ / "run"), {}); }

  testing::Scratch scratch_;
  const Sampled time_{Metric::cpu_time(), ms};
  const Sampled cycles_{Metric::event("cycles"), 1000};
  const Sampled instructions_{Metric::event("instructions"), 3000};
};

TEST_F(RanksWithMetrics, AreMatchedByDescriptorInAnyOrder) {
  add_rank(0, {time_, cycles_, instructions_});
  add_rank(1, {instructions_, {{experiment::MetricKind{77}, "later"}, 5}, time_, cycles_});
  const Profile profile = build();
  const Function& function = profile.functions.at(0);
  EXPECT_EQ(function.name, "made/at/run_time");
  EXPECT_THAT(profile.run->events, ElementsAre("cycles", "instructions"));
  EXPECT_NEAR(function.timing->times.cpu_time_s, 0.2, 1e-9);
  EXPECT_EQ(function.timing->events[0].occurrences, 200'000U);
  EXPECT_EQ(function.ipc, 3);
}

TEST_F(RanksWithMetrics, ThatOnlySomeHaveAreNamedAndGiveNoRate) {
  add_rank(0, {time_, cycles_});
  add_rank(1, {time_, instructions_, cycles_});
  const Profile profile = build();
  EXPECT_EQ(profile.functions.at(0).timing->events[1].occurrences, 300'000U);
  EXPECT_EQ(profile.functions.at(0).ipc, std::nullopt);
  EXPECT_THAT(profile.warnings, Contains(HasSubstr("`instructions`. Its counts are those of rank 1 alone")));
}

TEST_F(RanksWithMetrics, GiveNoRateFromAHandfulOfSamples) {
  for (const std::uint32_t rank : {0, 1}) add_rank(rank, {time_, cycles_, {instructions_.metric, 3000, 2}});
  EXPECT_EQ(build().functions.at(0).ipc, std::nullopt);
}

}  // namespace
}  // namespace loopglass::profile
