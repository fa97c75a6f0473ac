#include <gmock/gmock.h>
#include <linux/perf_event.h>
#include <rapidcheck.h>

#include <numeric>

#include "collect/sample/events.h"
#include "collect/sample/perf_records.h"
#include "collect/sample/perf_ring.h"
#include "collect/sample/perf_sources.h"
#include "support/error.h"

namespace loopglass::sample {
namespace {

using std::uint64_t;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr uint64_t kib = 1024;
constexpr uint64_t task_7_of_5 = uint64_t{7} << 32 | 5;
constexpr uint64_t basic_fields =
    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

std::vector<std::uint8_t> record_of(std::uint32_t type, std::uint16_t misc,
                                    const std::vector<uint64_t>& words) {
  ByteWriter out;
  out.write(perf_event_header{type, misc, static_cast<std::uint16_t>(8 + 8 * words.size())});
  for (const uint64_t word : words) out.write(word);
  return {out.bytes().begin(), out.bytes().end()};
}

TEST(PerfRecords, AKernelSampleGetsItsUserAddressRegistersAndStack) {
  const PerfLayout layout{Architecture::x86_64, basic_fields | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                          0, perf_general_registers(Architecture::x86_64)};
  std::vector<uint64_t> words = {1, 0xffffffff81000000, task_7_of_5, 99, PERF_SAMPLE_REGS_ABI_64};
  for (uint64_t perf_number = 0; perf_number < 17; ++perf_number) words.push_back(100 + perf_number);
  words.insert(words.end(), {16, 0xab, 0, 8});
  const auto record = record_of(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, words);

  const Observation seen = *parse_perf_record(record, layout);
  const auto& sample = std::get<SampleTaken>(seen.what);
  EXPECT_EQ(std::tuple(seen.time_ns, seen.pid, seen.tid), std::tuple(99, 5, 7));
  EXPECT_TRUE(sample.in_kernel);
  EXPECT_EQ(sample.address->value, 108);
  const Registers& registers = *sample.registers;
  EXPECT_THAT((std::array{registers[1], registers[3], registers[7], registers[8], registers[15]}),
              ElementsAre(103, 101, 107, 109, 116));
  EXPECT_THAT(sample.stack, ElementsAre(0xab, 0, 0, 0, 0, 0, 0, 0));
}

TEST(PerfRecords, ACallChainGivesOnlyItsUserCallers) {
  const auto record =
      record_of(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
                {6, PERF_CONTEXT_KERNEL, 0xffff0000, PERF_CONTEXT_USER, 0x1000, 0x2005, 0x3005});
  const auto sample =
      std::get<SampleTaken>(parse_perf_record(record, {.sample_type = PERF_SAMPLE_CALLCHAIN})->what);
  EXPECT_EQ(sample.address->value, 0x1000);
  EXPECT_THAT(sample.callers, ElementsAre(RuntimeAddress{0x2004}, RuntimeAddress{0x3004}));
}

TEST(PerfRecords, AMappingGivesItsBuildIdAndTheTimeOfItsTrailer) {
  const uint64_t build_id = uint64_t{0xcdab} << 32 | 2;
  const uint64_t path = '/' | 'a' << 8;
  const auto record =
      record_of(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
                {task_7_of_5, 0x4000, 0x1000, 0x2000, build_id, 0, 0, 0, path, task_7_of_5, 42, 9});
  const PerfLayout layout{.sample_type = basic_fields, .sample_id_all = true};
  const Observation seen = *parse_perf_record(record, layout);
  const auto& mapping = std::get<CodeMapped>(seen.what);
  EXPECT_EQ(std::tuple(mapping.end.value, mapping.offset.value, mapping.path, mapping.build_id),
            std::tuple(0x5000, 0x2000, "/a", "abcd"));
  EXPECT_EQ(seen.time_ns, 42);
  EXPECT_EQ(perf_stamp(record, layout).event_id, 9);
}

TEST(PerfRecords, AnyBytesGiveAnObservationOrAnError) {
  EXPECT_TRUE(
      rc::check([](const std::vector<uint64_t>& words, std::uint16_t sample_type, std::uint16_t misc) {
        const auto record = record_of(*rc::gen::inRange(1U, 14U), misc, words);
        try {
          const auto seen = parse_perf_record(
              record, {.sample_type = sample_type, .sample_regs_user = 0xff, .sample_id_all = true});
          const auto* sample = seen ? std::get_if<SampleTaken>(&seen->what) : nullptr;
          if (sample != nullptr) RC_ASSERT(sample->stack.size() < record.size());
        } catch (const Error& error) {
          RC_ASSERT(std::string_view(error.what()).find("perf") != std::string_view::npos);
        }
      }));
}

TEST(RingReader, JoinsARecordThatRunsOverTheEndAndFreesSpaceOnlyOnRelease) {
  perf_event_mmap_page control{};
  std::vector<std::uint8_t> data(64);
  RingReader reader(control, data);
  for (uint64_t round = 0; round < 10; ++round) {
    const auto record = record_of(PERF_RECORD_SAMPLE, 0, {round, round + 1, round + 2, round + 3});
    for (const std::uint8_t byte : record) data[control.data_head++ % data.size()] = byte;
    const Bytes read = *reader.peek();
    EXPECT_THAT(read, ::testing::ElementsAreArray(record));
    reader.skip(read);
    EXPECT_FALSE(reader.peek());
    EXPECT_EQ(control.data_tail, 40 * round);
    reader.release();
  }
}

std::vector<unsigned> cpus(unsigned count) {
  std::vector<unsigned> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(RingShapes, LetABoundRankOnEachOf192CoresFitAnOrdinaryUsersLimits) {
  for (const bool all_call_paths : {false, true}) {
    const LockedMemory limits{192 * 516 * kib, 64 * kib};
    const RingShape shape = ring_shapes({1000, all_call_paths, cpus(1), 192}, limits).at(0);
    EXPECT_LE(192 * (shape.main_bytes + shape.stack_ring_bytes + 2 * limits.page_bytes), limits.shared_bytes);
  }
}

TEST(RingShapes, LeaveUnboundRanksOnAFullNodeToTheTimer) {
  EXPECT_TRUE(ring_shapes({1000, false, cpus(192), 192}, {192 * 516 * kib, 8192 * kib}).empty());
  EXPECT_FALSE(ring_shapes({1000, false, cpus(192), 1}, {192 * 516 * kib, 64 * kib}).empty());
}

TEST(PerfSources, WeighEachFpEventByItsFlop) {
  const std::vector<Event> events = {
      {"flops", {{{PERF_TYPE_RAW, 1}, 1000, 1}, {{PERF_TYPE_RAW, 2}, 1000, 8}}}};
  const std::vector<PerfSource> sources = perf_sources({}, {}, events, false);
  ASSERT_EQ(sources.size(), 4);
  EXPECT_EQ(std::tuple(sources[2].metric, sources[2].weight, sources[3].metric, sources[3].weight),
            std::tuple(1, 1000, 1, 8000));
}

#ifdef __x86_64__
/// libpfm4 picks its CPU once, so each needs a process of its own.
void print_flop_counters_and_exit(const char* cpu) {
  ::setenv("LIBPFM_FORCE_PMU", cpu, 1);
  for (const Counter& counter : flop_counters())
    fmt::print(stderr, "{:04x}*{} ", counter.code.config & 0xffff, counter.multiplier);
  std::_Exit(0);
}

// The codes are those of the vendors' manuals: Intel's event c7, AMD's event 03.
TEST(FlopCountersDeathTest, HaveTheVendorsCodes) {
  EXPECT_EXIT(print_flop_counters_and_exit("icx"), ::testing::ExitedWithCode(0),
              "^03c7.1 04c7.2 18c7.4 60c7.8 80c7.16 $");
  EXPECT_EXIT(print_flop_counters_and_exit("bdw"), ::testing::ExitedWithCode(0),
              "^03c7.1 04c7.2 18c7.4 20c7.8 $");
  EXPECT_EXIT(print_flop_counters_and_exit("amd64_fam19h_zen3"), ::testing::ExitedWithCode(0),
              "^[0f]f03.1 $");
}
#endif

TEST(Denial, NamesTheSettingThatWouldAllowPerfEvents) {
  EXPECT_THAT(explain_denial(EACCES, 4).cure, HasSubstr("kernel.perf_event_paranoid=2"));
  EXPECT_THAT(explain_denial(EPERM, 2).cure, HasSubstr("--cap-add PERFMON"));
  EXPECT_THAT(explain_denial(ENOSYS, std::nullopt).cure, HasSubstr("CONFIG_PERF_EVENTS"));
}

}  // namespace
}  // namespace loopglass::sample
