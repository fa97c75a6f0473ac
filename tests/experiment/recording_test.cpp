#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>

#include "experiment/header_codec.h"
#include "experiment/record_file.h"
#include "experiment/recording_reader.h"
#include "experiment/recording_writer.h"
#include "harness/scratch.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

constexpr std::uint64_t ms = 1'000'000;

struct Contents {
  Recording recording;
  std::vector<Sample> samples;
  std::vector<Snapshot> snapshots;
};

class RecordingFile : public ::testing::Test {
 protected:
  RecordingWriter begin(const Header& header = {}) {
    RecordingWriter writer(Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666)), header);
    writer.add_module({.path = "/app", .key = "ab"});
    writer.add_thread({.process = writer.add_process({.pid = 7}), .tid = 7});
    return writer;
  }

  /// Second s has 1,000 samples, over 64 places that are new in it. Returns where each second ends in the
  /// file.
  std::vector<std::size_t> write_seconds(unsigned seconds) {
    RecordingWriter writer = begin();
    std::vector<std::size_t> ends;
    std::mt19937 random(1);
    for (std::uint64_t s = 0; s < seconds; ++s) {
      for (std::uint64_t i = 0; i < 1000; ++i)
        writer.add_sample({(s * 1000 + i) * ms, ms, 0, writer.intern(Location{0, {s * 64 + random() % 64}})});
      writer.flush({.wall_ns = (s + 1) * 1000 * ms,
                    .exit_status = s + 1 == seconds ? std::optional(0) : std::nullopt});
      ends.push_back(fs::file_size(path_));
    }
    return ends;
  }

  Contents read() const {
    Contents contents;
    contents.recording = read_recording(
        path_,
        {[&](const Recording&, std::span<const Sample> batch) {
           contents.samples.insert(contents.samples.end(), batch.begin(), batch.end());
         },
         [&](const Recording&, Snapshot&& snapshot) { contents.snapshots.push_back(std::move(snapshot)); }});
    return contents;
  }

  void flip_byte(std::size_t offset) const {
    std::string content = read_file(path_);
    content.at(offset) ^= 0x20;
    replace_file(path_, content);
  }

  testing::Scratch scratch_;
  fs::path path_ = scratch_ / "main.samples";
};

TEST_F(RecordingFile, KeepsItsHeaderAndTablesWithTheirLatestChanges) {
  RecordingWriter writer =
      begin({.host = {.name = "node1", .data_cache_bytes = {32768}, .data_cache_sharing = {8}},
             .command = {"./app", "\xff b"},
             .environment = {{"OMP_NUM_THREADS", "4"}},
             .rank = 0,
             .start_unix_ns = -5});
  const LocationIndex caller = writer.intern(Location{0, {0x1234}});
  EXPECT_EQ(writer.intern(CallPath{{caller}, true}), writer.intern(CallPath{{caller}, true}));
  EXPECT_NE(writer.intern(CallPath{{caller}, true}), writer.intern(CallPath{{caller}, false}));
  writer.flush({});
  writer.update_thread(0, {.tid = 7, .end_ns = 9});
  writer.add_note("A note.");
  writer.flush({.wall_ns = 10, .exit_status = 139, .signalled = true});

  const Recording recording = read_recording(path_);
  EXPECT_THAT(recording.header.command, ElementsAre("./app", "\xff b"));
  EXPECT_EQ(recording.header.environment.at("OMP_NUM_THREADS"), "4");
  EXPECT_THAT(recording.header.host.data_cache_sharing, ElementsAre(8));
  EXPECT_EQ(recording.header.rank, 0U);
  EXPECT_EQ(recording.header.world_size, std::nullopt);
  EXPECT_EQ(recording.header.start_unix_ns, -5);
  EXPECT_EQ(recording.locations.at(recording.paths.at(0).callers.at(0)).offset.value, 0x1234U);
  ASSERT_EQ(recording.threads.size(), 1U);
  EXPECT_EQ(recording.threads[0].end_ns, 9U);
  EXPECT_EQ(recording.totals.exit_status, 139);
  EXPECT_THAT(recording.notes, ElementsAre("A note."));
  EXPECT_THAT(recording.damage, IsEmpty());
}

TEST_F(RecordingFile, GivesBackAnySamplesInEachThreadsOrder) {
  EXPECT_TRUE(rc::check([&](const std::vector<std::uint64_t>& numbers) {
    RecordingWriter writer = begin({.metrics = {Metric::cpu_time(), Metric::event("page-faults")}});
    writer.add_thread({.tid = 8});
    std::vector<Sample> written;
    for (const std::uint64_t n : numbers) {
      written.push_back({n / ms * ms, ~n, static_cast<ThreadIndex>(n & 1), writer.intern(Location{0, {n}}),
                         (n & 2) != 0 ? writer.intern(CallPath{}) : no_path, (n & 4) != 0, (n & 8) != 0});
      writer.add_sample(written.back());
    }
    writer.flush({});
    std::ranges::stable_sort(written, {}, &Sample::thread);
    const auto all_of = [](const Sample& s) {
      return std::tuple(s.time_ns, s.weight, s.thread, s.location, s.path, s.metric, s.in_kernel);
    };
    RC_ASSERT(std::ranges::equal(read().samples, written, {}, all_of, all_of));
  }));
}

TEST_F(RecordingFile, KeepsItsMetricsEvenOfKindsThatThisVersionDoesNotKnow) {
  const std::vector<Metric> metrics = {Metric::event("faults"), {MetricKind{77}, "later", MetricUnit{9}}};
  begin({.metrics = metrics}).flush({});
  EXPECT_EQ(read().recording.header.metrics, metrics);
}

TEST(Header, OfTheFirstReleaseHasCpuTimeAndThenItsEvents) {
  ByteWriter stored;
  put(stored, Header{});
  put(stored, std::vector<std::string>{"page-faults", "cpu-clock"});
  put(stored, std::int64_t{5});
  EXPECT_THAT(
      decode_header({stored.bytes(), "A header"}).metrics,
      ElementsAre(Metric::cpu_time(), Metric{MetricKind::event, "page-faults", MetricUnit::occurrences},
                  Metric{MetricKind::event, "cpu-clock", MetricUnit::nanoseconds}));
}

TEST_F(RecordingFile, GivesBackAnyIntervalsToTheNanosecond) {
  EXPECT_TRUE(rc::check([&](const std::vector<std::pair<std::uint64_t, std::string>>& seeds) {
    RecordingWriter writer = begin();
    std::vector<Interval> written;
    for (const auto& [n, name] : seeds) {
      written.push_back({static_cast<IntervalKind>(n % 5), (n & 1) != 0 ? std::optional(0U) : std::nullopt,
                         n / 2, n, name,
                         (n & 2) != 0 ? std::optional(writer.intern(Location{0, {n}})) : std::nullopt,
                         (n & 4) != 0 ? writer.intern(CallPath{}) : no_path});
      writer.add_interval(written.back());
      if (n % 3 == 0) writer.flush({});
    }
    writer.flush({});
    std::vector<Interval> read_back;
    read_recording(path_, {.on_interval = [&](const Recording&, Interval&& interval) {
                     read_back.push_back(std::move(interval));
                   }});
    RC_ASSERT(read_back == written);
  }));
}

TEST_F(RecordingFile, SplitsMoreSamplesThanOneChunkHolds) {
  RecordingWriter writer = begin();
  for (std::size_t i = 0; i < limits::samples_per_chunk + 5; ++i)
    writer.add_sample({.location = writer.intern(Location{})});
  writer.flush({});
  EXPECT_EQ(read().samples.size(), limits::samples_per_chunk + 5);
}

// 64 equally likely places need 6 bits a sample.
TEST_F(RecordingFile, TakesUnderTwoBytesASample) { EXPECT_LT(write_seconds(10).back(), 2U * 10'000); }

TEST_F(RecordingFile, StoresLikeSnapshotsInAFractionOfTheirSize) {
  RecordingWriter writer = begin();
  std::mt19937_64 random(1);
  Snapshot snapshot{.location = writer.intern(Location{})};
  std::ranges::generate(snapshot.state.registers, std::ref(random));
  std::generate_n(std::back_inserter(snapshot.state.stack), 1024, std::ref(random));
  for (int i = 0; i < 200; ++i) {
    snapshot.state.registers[3] -= 800;
    ++snapshot.state.stack[16];
    writer.add_snapshot(snapshot);
  }
  writer.flush({});
  const Contents contents = read();
  ASSERT_EQ(contents.snapshots.size(), 200U);
  EXPECT_EQ(contents.snapshots.back().state.registers, snapshot.state.registers);
  EXPECT_EQ(contents.snapshots.back().state.stack, snapshot.state.stack);
  EXPECT_LT(fs::file_size(path_), 200U * (256 + 1024) / 20);
}

TEST_F(RecordingFile, CutShortKeepsWhatCameBeforeAndIsNotComplete) {
  fs::resize_file(path_, write_seconds(3)[1] + 30);
  const Contents contents = read();
  EXPECT_EQ(contents.samples.size(), 2000U);
  EXPECT_EQ(contents.recording.totals.wall_ns, 2000 * ms);
  EXPECT_EQ(contents.recording.totals.exit_status, std::nullopt);
  EXPECT_THAT(contents.recording.damage, ElementsAre(HasSubstr("cut short")));
}

TEST_F(RecordingFile, SamplesWhoseLocationsWereLostKeepTheirTimeInAPlaceOfTheirOwn) {
  flip_byte(write_seconds(3)[0] + 25);  // In the second second's tables.
  const auto [recording, samples, snapshots] = read();
  ASSERT_EQ(samples.size(), 3000U);
  const auto place_of = [&](std::size_t sample) { return recording.locations.at(samples[sample].location); };
  EXPECT_EQ(recording.modules.at(place_of(1500).module).path, "[damaged]");
  EXPECT_EQ(place_of(2500).offset.value / 64, 2U);
  EXPECT_EQ(read_recording(path_).locations.size(), recording.locations.size());
}

TEST_F(RecordingFile, NoChangedByteGoesUnnoticedOrMovesASample) {
  const std::size_t size = write_seconds(2).back();
  for (std::size_t offset = 0; offset < size; offset += 7) {
    flip_byte(offset);
    try {
      const auto [recording, samples, snapshots] = read();
      EXPECT_FALSE(read_recording(path_).damage.empty()) << offset;
      for (const Sample& sample : samples) {
        const Location place = recording.locations.at(sample.location);
        if (recording.modules.at(place.module).kind != ModuleKind::file) continue;
        ASSERT_EQ(place.offset.value / 64, sample.time_ns / (1000 * ms)) << offset;
      }
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("damaged at its start"));
      EXPECT_LT(offset, 100U);
    }
    flip_byte(offset);
  }
}

TEST_F(RecordingFile, FromANewerVersionSaysSo) {
  write_seconds(1);
  replace_file(path_, read_file(path_).replace(8, 8, std::string("\x02\0\0\0\xfd\xff\xff\xff", 8)));
  EXPECT_THAT([&] { read(); }, ThrowsMessage<Error>(HasSubstr("format 2, from a newer loopglass")));
}

TEST_F(RecordingFile, PastALimitIsRefusedWithoutItsMemoryBeingAskedFor) {
  ChunkWriter chunks;
  ByteWriter header;
  encode_header({}, header);
  chunks.add(ChunkKind::header, header.bytes());
  ByteWriter tables;
  tables.uleb128(1);
  tables.sleb128(std::int64_t{1} << 40);
  chunks.add(ChunkKind::tables, tables.bytes());
  replace_file(path_, text_of(chunks.bytes()));
  EXPECT_THAT(read().recording.damage, ElementsAre(HasSubstr("limit of 1048576 entries")));
}

TEST_F(RecordingFile, AVisitorsErrorIsNotTakenForDamage) {
  write_seconds(1);
  const RecordingVisitor failing{[](const Recording&, std::span<const Sample>) { fail("Mine."); }};
  EXPECT_THAT([&] { read_recording(path_, failing); }, ThrowsMessage<Error>("Mine."));
}

TEST(RecordingWriter, OnAFullDiskKeepsTheReasonAndGoesOn) {
  RecordingWriter writer(Descriptor(::open("/dev/full", O_WRONLY)), {});
  writer.flush({});
  EXPECT_THAT(writer.failure().value_or(""), HasSubstr("No space left"));
}

}  // namespace
}  // namespace loopglass::experiment
