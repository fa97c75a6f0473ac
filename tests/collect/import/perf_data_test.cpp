#include "collect/import/perf_data.h"

#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include "collect/import/perf_host.h"
#include "collect/import/perf_stream.h"
#include "experiment/experiment.h"
#include "experiment/recording_reader.h"
#include "harness/scratch.h"
#include "support/error.h"

namespace loopglass::import {
namespace {
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::uint64_t ms = 1'000'000;

/// Writes the piped form of perf.data, for events that this machine may not have.
class PerfData : public ::testing::Test {
 protected:
  PerfData() {
    file_.append(bytes_of("PERFILE2"));
    file_.write(std::uint64_t{16});
  }

  template <class Body>
  void add_record(std::uint32_t type, const Body& body) {
    file_.write(perf_event_header{type, PERF_RECORD_MISC_USER, sizeof(perf_event_header) + sizeof body});
    file_.write(body);
  }

  void add_event(std::uint64_t id, std::uint32_t type, std::uint64_t config) {
    struct {
      perf_event_attr attr;
      std::uint64_t id;
    } event{{.type = type, .size = sizeof(perf_event_attr), .config = config}, id};
    event.attr.sample_type =
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
    add_record(perf_record::attributes, event);
  }

  void add_sample(std::uint64_t id, std::uint64_t time_ns, std::uint64_t period) {
    add_record(PERF_RECORD_SAMPLE, std::array<std::uint64_t, 5>{id, 0x1000, 0x700000007, time_ns, period});
  }

  experiment::Recording import(std::size_t missing_bytes = 0) {
    import_perf_data(
        {scratch_.write("perf.data", text_of(file_.bytes().first(file_.size() - missing_bytes))), folder_});
    return experiment::read_recording(experiment::Experiment::open(folder_).recording_files().at(0),
                                      {[&](const experiment::Recording&, auto batch) {
                                        samples_.insert(samples_.end(), batch.begin(), batch.end());
                                      }});
  }

  testing::Scratch scratch_;
  std::filesystem::path folder_ = scratch_ / "imported";
  ByteWriter file_;
  std::vector<experiment::Sample> samples_;
};

TEST_F(PerfData, CyclesBecomeTimeAtTheRateOfTheRunWithoutItsSleeps) {
  add_event(1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  for (std::uint64_t i = 1; i <= 10; ++i) add_sample(1, i * ms + (i > 5 ? 900 * ms : 0), 2'000'000);
  const experiment::Recording recording = import();
  EXPECT_EQ(samples_.size(), 10U);
  EXPECT_THAT(samples_, Each(Field(&experiment::Sample::weight, ms)));
  EXPECT_EQ(recording.header.requested_hz, 1000U);
  EXPECT_THAT(recording.notes, Contains(HasSubstr("estimated")));
}

TEST_F(PerfData, TheClockGivesTimeAndOtherEventsKeepTheirCounts) {
  add_event(1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  add_event(2, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
  add_sample(1, 2 * ms, 777);
  add_sample(2, ms, ms);
  EXPECT_EQ(import().header.metrics.size(), 2U);
  ASSERT_EQ(samples_.size(), 2U);
  EXPECT_EQ(std::pair(+samples_[0].metric, samples_[0].weight), std::pair(0, ms));
  EXPECT_EQ(std::pair(+samples_[1].metric, samples_[1].weight), std::pair(1, std::uint64_t{777}));
}

TEST_F(PerfData, TwoMeasuresOfTheSameCyclesGiveTimeOnce) {
  add_event(1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES);
  add_event(2, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  for (std::uint64_t i = 1; i <= 10; ++i) add_sample(1 + i % 2, i * ms, 2'000'000);
  const experiment::Recording recording = import();
  EXPECT_EQ(std::ranges::count_if(samples_, [&](const auto& one) { return recording.is_cpu_time(one); }), 5);
}

TEST_F(PerfData, CutShortGivesWhatIsThereAsIncomplete) {
  add_event(1, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  for (std::uint64_t i = 1; i <= 3; ++i) add_sample(1, i * ms, ms);
  const experiment::Recording recording = import(/*missing_bytes=*/5);
  EXPECT_EQ(samples_.size(), 2U);
  EXPECT_EQ(recording.totals.exit_status, std::nullopt);
  EXPECT_THAT(recording.notes, Contains(HasSubstr("incomplete")));
}

TEST_F(PerfData, WithoutTimeIsRefusedAndLeavesNothing) {
  add_event(1, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  add_sample(1, ms, 1);
  EXPECT_THAT([&] { import(); }, ThrowsMessage<Error>(HasSubstr("no samples of cpu-clock")));
  EXPECT_FALSE(std::filesystem::exists(folder_));
}

TEST(RoundSorter, HoldsARecordUntilNoOlderOneCanCome) {
  std::string order;
  RoundSorter sorter([&](Bytes record) { order += text_of(record); });
  sorter.add(3, bytes_of("c"));
  sorter.add(1, bytes_of("a"));
  sorter.end_round();
  sorter.add(5, bytes_of("e"));
  sorter.add(2, bytes_of("b"));
  sorter.end_round();
  EXPECT_EQ(order, "abc");
  sorter.add(4, bytes_of("d"));
  sorter.finish();
  EXPECT_EQ(order, "abcde");
}

TEST(RecordedHost, IsNotTakenForThisMachineWhenItIsAnother) {
  const auto cpu_of = [](const std::string& id) {
    return recorded_host({.host_name = "far away", .cpu_id = id}, Architecture::x86_64, "here").cpu;
  };
  EXPECT_THAT(
      (std::array{cpu_of("GenuineIntel,6,106,6"), cpu_of("AuthenticAMD,25,17,1"), cpu_of("Other,1,2,3")}),
      ElementsAre("icelake-server", "znver4", ""));
  EXPECT_THAT(
      recorded_host({.host_name = "far away", .cpu_id = "0x00000000410fd4f0"}, Architecture::aarch64, "")
          .cpuinfo,
      HasSubstr("CPU implementer\t: 0x41\nCPU part\t: 0xd4f"));
}

}  // namespace
}  // namespace loopglass::import
