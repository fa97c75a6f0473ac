#include "experiment/folder.h"

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "experiment/counting_run.h"
#include "experiment/layout.h"
#include "experiment/recording_writer.h"
#include "harness/scratch.h"
#include "support/files.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

void on_each_rank(std::uint32_t ranks, const std::function<void(std::uint32_t)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(ranks);
  for (std::uint32_t rank = 0; rank < ranks; ++rank) threads.emplace_back(work, rank);
}

class Folder : public ::testing::Test {
 protected:
  NewRecording begin(const std::optional<JobMember>& member = std::nullopt) const {
    return begin_recording(folder_, "", member);
  }

  testing::Scratch scratch_;
  fs::path folder_ = scratch_ / "a run";
};

TEST_F(Folder, IsNeverRecordedIntoTwice) {
  begin();
  EXPECT_THAT([&] { begin(); }, ThrowsMessage<FolderInUse>(HasSubstr("a run already holds a recording")));
  EXPECT_THROW(begin(JobMember{1, 2, ""}), FolderInUse);
}

TEST_F(Folder, TakesAllRanksAtOnceAndListsThemInOrder) {
  on_each_rank(12, [&](std::uint32_t rank) { EXPECT_EQ(begin(JobMember{rank, 12, "job"}).warning, ""); });
  const Experiment experiment = Experiment::open(folder_ / "");
  EXPECT_EQ(experiment.name(), "a run");
  EXPECT_EQ(experiment.world_size(), 12U);
  const std::vector<fs::path> files = experiment.recording_files();
  ASSERT_EQ(files.size(), 12U);
  for (std::uint32_t rank = 0; rank < 12; ++rank) EXPECT_EQ(rank_of_file(files[rank]), rank);
}

TEST_F(Folder, RefusesAnotherJobEvenForARankThatIsMissing) {
  begin(JobMember{0, 2, "first"});
  EXPECT_THROW(begin(JobMember{1, 2, "second"}), FolderInUse);
  EXPECT_THROW(begin(JobMember{1, 2, ""}), FolderInUse);
  EXPECT_EQ(Experiment::open(folder_).recording_files().size(), 1U);
}

Header started_an_hour_ago_on(const std::string& host) {
  return {.host = {.name = host}, .start_unix_ns = layout::now().unix_ns - 3'600'000'000'000};
}

TEST_F(Folder, WithoutAJobIdTellsJobsApartBySizeRankAndAllocation) {
  RecordingWriter first(begin(JobMember{0, 4, "", "7"}).file, {});
  EXPECT_THROW(begin(JobMember{0, 4, "", "7"}), FolderInUse);
  EXPECT_THROW(begin(JobMember{5, 8, "", "7"}), FolderInUse);
  EXPECT_THROW(begin(JobMember{1, 4, "", "8"}), FolderInUse);
  EXPECT_EQ(begin(JobMember{1, 4, ""}).warning, "");

  first.flush({.exit_status = 0});
  EXPECT_THAT(begin(JobMember{2, 4, "", "7"}).warning, HasSubstr("different jobs"));
}

TEST_F(Folder, WithoutAJobIdIsAnEarlierJobsOnceThisNodesClockSaysSo) {
  RecordingWriter(begin(JobMember{0, 2, ""}).file, started_an_hour_ago_on(layout::now().host)).flush({});
  EXPECT_THROW(begin(JobMember{1, 2, ""}), FolderInUse);
  EXPECT_EQ(Experiment::open(folder_).recording_files().size(), 1U);
}

TEST_F(Folder, TrustsNoOtherNodesClock) {
  RecordingWriter(begin(JobMember{0, 2, ""}).file, started_an_hour_ago_on("another node")).flush({});
  const fs::path file = Experiment::open(folder_).recording_files().front();
  fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  EXPECT_EQ(begin(JobMember{1, 2, ""}).warning, "");
}

TEST_F(Folder, LeavesTheUsersOwnFilesAlone) {
  fs::create_directories(folder_ / "modules");
  EXPECT_THAT([&] { begin(); }, ThrowsMessage<FolderInUse>(HasSubstr("'modules'")));
  remove_experiment(folder_);
  ASSERT_TRUE(fs::remove(folder_ / "modules"));

  replace_file(folder_ / "job.log", "mine");
  begin();
  remove_experiment(folder_);
  EXPECT_FALSE(holds_experiment(folder_));
  EXPECT_EQ(read_file(folder_ / "job.log"), "mine");
}

TEST_F(Folder, WithADamagedManifestStillOpens) {
  begin_recording(folder_, "named", std::nullopt);
  EXPECT_EQ(Experiment::open(folder_).name(), "named");
  replace_file(folder_ / "manifest", "scribble");
  EXPECT_THAT(Experiment::open(folder_).damage(), ElementsAre(HasSubstr("manifest is damaged")));
  EXPECT_THAT([&] { Experiment::open(scratch_.path()); },
              ThrowsMessage<Error>(HasSubstr("holds no experiment")));
}

class Counting : public Folder {
 protected:
  static Counts counts_of(std::uint64_t times, const std::string& refusal = "") {
    return {{{"ab", {0x10}, refusal, times, {{{{0x10}, {0x20}}, times}}, {{{0x1c}, {0x10}, times}}}},
            {"A note."}};
  }
  std::uint64_t calls() const { return experiment_.read_counts().value().functions.at(0).calls; }

  Experiment experiment_ = (begin(), Experiment::open(folder_));
};

TEST_F(Counting, PlansOnceAndSumsTheRanks) {
  std::atomic<int> plans = 0;
  on_each_rank(8, [&](std::uint32_t rank) {
    CountingRun run(experiment_, JobMember{rank, 8, "job"});
    EXPECT_EQ(run.shared_plan([&] { return "plan " + std::to_string(++plans); }), "plan 1");
    run.commit(counts_of(rank + 1));
  });
  const Counts counts = experiment_.read_counts().value();
  EXPECT_EQ(counts.functions.at(0).blocks.at(0).executions, 36U);
  EXPECT_EQ(counts.functions.at(0).edges.at(0).traversals, 36U);
  EXPECT_THAT(counts.notes, ElementsAre("A note."));
}

TEST_F(Counting, ReplacesTheOldCountsOnlyWhenEveryRankHasCommitted) {
  {
    const CountingRun failed(experiment_, std::nullopt);
  }
  EXPECT_FALSE(fs::exists(folder_ / "counts"));
  CountingRun(experiment_, std::nullopt).commit(counts_of(1));

  CountingRun(experiment_, JobMember{0, 2, ""}).commit(counts_of(10));
  {
    const CountingRun failed(experiment_, JobMember{1, 2, ""});
  }
  EXPECT_EQ(calls(), 1U);

  CountingRun(experiment_, JobMember{1, 2, ""}).commit(counts_of(100));
  EXPECT_EQ(calls(), 1U);
  CountingRun(experiment_, JobMember{0, 2, ""}).commit(counts_of(200));
  EXPECT_EQ(calls(), 300U);
  CountingRun(experiment_, std::nullopt).commit(counts_of(2));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_ / "counts"), {}), 1);
}

TEST_F(Counting, TellsEveryRankWhyPlanningFailed) {
  on_each_rank(3, [&](std::uint32_t rank) {
    const CountingRun run(experiment_, JobMember{rank, 3, "job"});
    EXPECT_THAT([&] { run.shared_plan([]() -> std::string { fail("No code."); }); },
                ThrowsMessage<Error>("No code."));
  });
}

TEST_F(Counting, NeverPassesOffSomeRanksCountsAsAll) {
  CountingRun(experiment_, JobMember{0, 2, "job"}).commit(counts_of(5));
  CountingRun(experiment_, JobMember{1, 2, "job"}).commit(counts_of(0, "Not patched."));
  const FunctionCounts function = experiment_.read_counts().value().functions.at(0);
  EXPECT_EQ(function.refusal, "Not patched.");
  EXPECT_THAT(function.blocks, IsEmpty());

  replace_file(fs::directory_iterator(folder_ / "counts")->path() / "rank-1.counts", "scribble");
  EXPECT_THAT(experiment_.read_counts().value().functions, IsEmpty());
  EXPECT_THAT(experiment_.read_counts().value().notes, ElementsAre(HasSubstr("rank-1.counts is damaged")));
}

}  // namespace
}  // namespace loopglass::experiment
