// The recorder's own CPU time for one process of 192 threads on 384 CPUs, at 1,000 samples a second each.
// The rings are filled here, with this program's own registers and stack. Usage: full_node FOLDER

#include <fmt/core.h>
#include <ucontext.h>
#include <unistd.h>

#include <ctime>
#include <deque>
#include <random>

#include "collect/sample/collector.h"
#include "collect/sample/perf_drain.h"
#include "collect/sample/running_program.h"
#include "experiment/folder.h"

extern "C" void* __libc_stack_end;  // NOLINT(bugprone-reserved-identifier)

namespace loopglass::sample {
namespace {

using std::uint64_t;

constexpr unsigned threads = 192;
constexpr unsigned cpus = 384;
constexpr uint64_t seconds = 10;
constexpr uint64_t drain_interval_ms = 100;
constexpr uint64_t ms = 1'000'000;
constexpr uint64_t hot_addresses = 2000;
constexpr RingShape shape{128 << 10, 512 << 10, 40 << 10};

struct Ring {
  explicit Ring(std::size_t bytes) : data(bytes) {}

  void put(Bytes bytes) {
    while (!bytes.empty()) {
      const std::size_t at = control.data_head % data.size();
      const std::size_t count = std::min(bytes.size(), data.size() - at);
      std::memcpy(&data[at], bytes.data(), count);
      control.data_head += count;
      bytes = bytes.subspan(count);
    }
  }

  perf_event_mmap_page control{};
  std::vector<std::uint8_t> data;
  RingReader reader{control, data};
};

/// What the kernel would copy of a thread.
struct Moment {
  uint64_t address = 0;
  std::vector<uint64_t> registers;  // In perf's order.
  std::vector<std::uint8_t> stack;
};

__attribute__((noinline)) Moment moment_below(int calls) {
  if (calls > 0) {
    Moment moment = moment_below(calls - 1);
    asm volatile("");  // Not a tail call.
    return moment;
  }
  ucontext_t context{};
  ::getcontext(&context);
  Moment moment;
#ifdef __x86_64__
  const greg_t* registers = context.uc_mcontext.gregs;
  for (const int slot : {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP,
                         REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15})
    moment.registers.push_back(registers[slot]);
  const uint64_t top = registers[REG_RSP];
  moment.address = registers[REG_RIP];
#else
  const mcontext_t& machine = context.uc_mcontext;
  moment.registers.assign(machine.regs, machine.regs + 31);
  moment.registers.insert(moment.registers.end(), {machine.sp, machine.pc});
  const uint64_t top = machine.sp;
  moment.address = machine.pc;
#endif
  moment.stack.assign(reinterpret_cast<const std::uint8_t*>(top),
                      static_cast<const std::uint8_t*>(__libc_stack_end));
  return moment;
}

void put_sample(Ring& ring, const Moment& moment, const PerfStamp& stamp, uint64_t address, bool with_stack) {
  std::vector<uint64_t> words = {0,
                                 stamp.event_id,
                                 address,
                                 uint64_t{stamp.tid} << 32 | stamp.pid,
                                 stamp.time_ns,
                                 PERF_SAMPLE_REGS_ABI_64};
  for (const uint64_t value : moment.registers) words.push_back(value == moment.address ? address : value);
  if (with_stack) {
    words.push_back(shape.stack_bytes);
    const std::size_t first = words.size();
    words.resize(first + shape.stack_bytes / sizeof(uint64_t));
    const std::size_t copied = std::min(moment.stack.size(), shape.stack_bytes);
    std::memcpy(&words[first], moment.stack.data(), copied);
    words.push_back(copied);
  }
  const std::size_t bytes = words.size() * sizeof(uint64_t);
  const perf_event_header header{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                                 static_cast<std::uint16_t>(bytes)};
  std::memcpy(words.data(), &header, sizeof header);
  ring.put({reinterpret_cast<const std::uint8_t*>(words.data()), bytes});
}

double cpu_s() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

void measure(const std::filesystem::path& folder) {
  const SamplingPlan plan{.threads = threads};
  const unsigned samples_per_stack = plan.samples_per_stack(plan.hz);
  const auto pid = static_cast<std::uint32_t>(::getpid());
  experiment::RecordingWriter writer(experiment::begin_recording(folder, "", std::nullopt).file, {});
  experiment::ModuleKeeper keeper(folder);
  Collector collector(writer, keeper, {});
  const Sampler::Sink sink = [&](const Observation& observation) { collector.add(observation); };
  describe_process(pid, 0, sink);

  PerfDrain drain(perf_sources(plan, plan.period_ns(), shape, {}, false));
  std::deque<Ring> rings;
  for (uint64_t cpu = 0; cpu < cpus; ++cpu) {
    Ring& main = rings.emplace_back(shape.main_bytes);
    drain.add_cpu(main.reader, rings.emplace_back(shape.stack_ring_bytes).reader,
                  std::array{2 * cpu + 1, 2 * cpu + 2});
  }

  const Moment moment = moment_below(8);
  std::mt19937 random(1);
  double spent_s = 0;
  for (uint64_t end_ms = drain_interval_ms; end_ms <= seconds * 1000; end_ms += drain_interval_ms) {
    for (std::uint32_t thread = 0; thread < threads; ++thread) {
      for (uint64_t now_ms = end_ms - drain_interval_ms; now_ms < end_ms; ++now_ms) {
        const std::size_t main = std::size_t{2} * thread;
        if ((now_ms + thread) % samples_per_stack == 0)
          put_sample(rings[main + 1], moment, {now_ms * ms, main + 2, pid, pid + thread}, moment.address,
                     true);
        put_sample(rings[main], moment, {now_ms * ms + 1, main + 1, pid, pid + thread},
                   moment.address + random() % hot_addresses, false);
      }
    }
    const double before_s = cpu_s();
    drain.drain(end_ms * ms, sink);
    if (end_ms % 1000 == 0) writer.flush({.wall_ns = end_ms * ms});
    spent_s += cpu_s() - before_s;
  }
  keeper.finish();
  fmt::print("{} samples and {} stacks a second take {:.1f}% of a core (target: 3%).\n",
             collector.time_samples() / seconds, threads * plan.hz / samples_per_stack,
             100 * spent_s / seconds);
}

}  // namespace
}  // namespace loopglass::sample

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "Usage: full_node FOLDER\n");
    return 2;
  }
  loopglass::sample::measure(argv[1]);
}
