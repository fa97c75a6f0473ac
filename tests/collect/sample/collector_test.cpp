#include "collect/sample/collector.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "collect/sample/live_tasks.h"
#include "collect/sample/process_maps.h"
#include "experiment/recording_reader.h"
#include "harness/scratch.h"

namespace loopglass::sample {
namespace {

using experiment::Location;
using std::uint64_t;
using ::testing::ElementsAre;

constexpr uint64_t ms = 1'000'000;

TEST(AddressSpace, AgreesWithATableOfEveryByte) {
  EXPECT_TRUE(rc::check([] {
    AddressSpace space;
    std::array<std::optional<Location>, 40> bytes;
    for (experiment::ModuleIndex module = 0; module < 8; ++module) {
      const uint64_t begin = *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, bytes.size()));
      const uint64_t end = *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, bytes.size() + 1));
      space.map({begin}, {end}, {module, {100}});
      for (uint64_t at = begin; at < end; ++at) bytes[at] = Location{module, {100 + at - begin}};
    }
    for (uint64_t at = 0; at < bytes.size(); ++at) {
      const auto found = space.find({at});
      RC_ASSERT(found.has_value() == bytes[at].has_value());
      if (!found) continue;
      RC_ASSERT(found->module == bytes[at]->module);
      RC_ASSERT(found->offset.value == bytes[at]->offset.value);
    }
  }));
}

int admitted(SnapshotBudget& budget, uint64_t offset, int samples) {
  int kept = 0;
  for (int sample = 0; sample < samples; ++sample) kept += budget.admits({0, {offset}}) ? 1 : 0;
  return kept;
}

TEST(SnapshotBudget, GivesALateLoopAsManyAsAnEarlyOne) {
  SnapshotBudget budget({128, 24, 1024});
  const int early = admitted(budget, 0, 100);
  // The gap is 1/24 of the samples so far, so ten thousand times as many add 24 ln(10,000) = 221.
  EXPECT_NEAR(admitted(budget, 0, 1'000'000), 221, 15);
  EXPECT_EQ(admitted(budget, 4096, 100), early);
}

TEST(SnapshotBudget, StaysBoundedOverMuchCodeAndStillServesAHotLoop) {
  SnapshotBudget budget({128, 2, 256});
  int kept = 0;
  for (uint64_t region = 1; region <= 20'000; ++region) kept += admitted(budget, 128 * region, 20);
  EXPECT_LE(kept, 5 * 256);  // Five doublings make the smallest gap 32, more than any of them has.
  EXPECT_GE(admitted(budget, 0, 1000), 5);
}

TEST(MapsLine, KeepsSpacesAndNewlinesInThePath) {
  const CodeMapped mapping = *parse_maps_line("7f00-7f80 r-xp 00002000 fd:01 77      /a b\\012c.so");
  EXPECT_EQ(
      std::tuple(mapping.begin.value, mapping.end.value, mapping.offset.value, mapping.inode, mapping.path),
      std::tuple(0x7f00, 0x7f80, 0x2000, 77, "/a b\nc.so"));
  EXPECT_EQ(parse_maps_line("7f00-7f80 r-xp 00000000 00:00 0 ")->path, "");
}

class Collecting : public ::testing::Test {
 protected:
  template <class What>
  void see(std::uint32_t pid, std::uint32_t tid, What what) {
    collector_.add({now_ns_ += ms, pid, tid, std::move(what)});
  }
  void map(std::uint32_t pid, const std::string& path) {
    see(pid, pid, CodeMapped{{0x1000}, {0x2000}, {0}, path});
  }
  void sample(std::uint32_t pid, std::uint32_t tid, uint64_t weight = ms) {
    see(pid, tid, SampleTaken{.address = RuntimeAddress{0x1234}, .weight = weight});
  }

  /// Also fills in the path of each sample's module.
  experiment::Recording read_back() {
    writer_.flush(collector_.totals());
    const auto on_samples = [&](const experiment::Recording& so_far,
                                std::span<const experiment::Sample> samples) {
      for (const auto& one : samples)
        paths_[one.time_ns] = so_far.modules[so_far.locations[one.location].module].path;
    };
    return experiment::read_recording(scratch_ / "recording", {.on_samples = on_samples});
  }
  std::vector<std::string> sampled_paths() {
    read_back();
    std::vector<std::string> paths;
    paths.reserve(paths_.size());
    for (const auto& [time_ns, path] : paths_) paths.push_back(path);
    return paths;
  }

  testing::Scratch scratch_;
  experiment::RecordingWriter writer_{
      Descriptor(::open((scratch_ / "recording").c_str(), O_WRONLY | O_CREAT, 0600)), {}};
  experiment::ModuleKeeper keeper_{scratch_.path()};
  Collector collector_{writer_, keeper_, {.processes_are_live = false}};
  uint64_t now_ns_ = 0;
  std::map<uint64_t, std::string> paths_;
};

TEST_F(Collecting, ASampleGoesToWhatWasMappedAtItsTimeInItsProcess) {
  map(1, "/first");
  sample(1, 1);
  see(2, 2, TaskStarted{1});
  map(1, "/second");
  sample(1, 1);
  sample(2, 2);
  see(2, 2, ProgramStarted{"other"});
  sample(2, 2);
  EXPECT_THAT(sampled_paths(), ElementsAre("/first", "/second", "/first", "[anonymous]"));
}

TEST_F(Collecting, PlainMemoryKeepsTheNamesOfTheExecutableButNotOfAnUnloadedLibrary) {
  const std::string library = scratch_.build("gcc -shared", "library.c", "void f(void) {}");
  map(1, library);
  map(1, "//anon");
  sample(1, 1);
  see(2, 2, CodeMapped{{0x5000}, {0x6000}, {0}, "/executable"});
  map(2, library);
  map(2, "//anon");
  sample(2, 2);
  EXPECT_THAT(sampled_paths(), ElementsAre(library, "[anonymous]"));
}

TEST_F(Collecting, AReusedIdIsANewProcess) {
  sample(1, 1);
  see(1, 1, TaskEnded{});
  see(1, 1, TaskStarted{0});
  const experiment::Recording recording = read_back();
  EXPECT_EQ(recording.processes.size(), 2);
  EXPECT_EQ(recording.threads.at(0).end_ns, 2 * ms);
}

TEST_F(Collecting, ALaunchersChildStopsBeingOneAtItsExec) {
  see(1, 1, ProgramStarted{"mpirun"});
  see(2, 2, TaskStarted{1});
  see(3, 3, TaskStarted{1});
  see(3, 3, ProgramStarted{"a_very_long_nam"});
  map(3, "/bin/a_very_long_name");
  map(3, "/lib/libcuda.so.1");
  const auto processes = read_back().processes;
  EXPECT_EQ(std::tuple(processes.at(1).is_launcher, processes.at(2).is_launcher), std::tuple(true, false));
  EXPECT_EQ(std::tuple(processes[2].name, processes[2].uses_gpu), std::tuple("a_very_long_name", true));
}

TEST_F(Collecting, LossesAndPausesAddUp) {
  see(1, 1, SamplesLost{3});
  see(1, 1, Throttled{true});
  see(1, 1, SamplesLost{4});
  see(1, 1, Throttled{false});
  const experiment::Totals totals = read_back().totals;
  EXPECT_EQ(std::tuple(totals.lost_samples, totals.throttled_ns), std::tuple(7, 2 * ms));
}

TEST_F(Collecting, UnseenKernelTimeIsSharedByHowMuchEachThreadRan) {
  sample(1, 1, 300 * ms);
  sample(1, 2, 100 * ms);
  see(1, 3, TaskStarted{1});
  // 50 ms of user time is missing too, and must stay a gap.
  settle_kernel_time(collector_.tasks(), {.user_ns = 450 * ms, .system_ns = 200 * ms}, 0);
  const auto threads = read_back().threads;
  EXPECT_EQ(std::tuple(threads.at(0).unsampled_kernel_ns, threads.at(1).unsampled_kernel_ns,
                       threads.at(2).unsampled_kernel_ns),
            std::tuple(150 * ms, 50 * ms, 0));
}

}  // namespace
}  // namespace loopglass::sample
