#include "collect/sample/perf_sampler.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "collect/sample/perf_ring.h"
#include "collect/sample/perf_sources.h"
#include "support/error.h"

namespace loopglass::sample {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t main_source = 0;
constexpr std::size_t stack_source = 1;
constexpr std::uint64_t multiplexing_check_ns = 250'000'000;

/// A source on every CPU.
struct OpenSource {
  PerfSource source;
  std::vector<Descriptor> on_cpu;
  double scale = 1;  // The program's CPU time over the time that the source had a hardware counter.

  std::uint64_t running_ns() const {
    std::uint64_t sum = 0;
    for (const Descriptor& event : on_cpu) {
      std::array<std::uint64_t, 2> count_and_time{};
      if (::read(event.get(), count_and_time.data(), sizeof count_and_time) > 0) sum += count_and_time[1];
    }
    return sum;
  }
};

Descriptor open_on_cpu(perf_event_attr& attributes, std::uint32_t pid, unsigned cpu) {
  Descriptor event = open_perf_event(attributes, pid, static_cast<int>(cpu));
  if (!event && errno == EINVAL && attributes.build_id != 0) {  // Before Linux 5.12.
    attributes.build_id = 0;
    event = open_perf_event(attributes, pid, static_cast<int>(cpu));
  }
  if (!event && errno == EMFILE)
    fail("they need more open files than the limit allows. Raise it with `ulimit -n`.");
  if (!event) fail_with_errno("the kernel refuses one of them on CPU {}", cpu);
  return event;
}

class PerfSampler : public Sampler {
 public:
  PerfSampler(const std::vector<PerfSource>& sources, const RingShape& shape) : shape_(shape) {
    for (const PerfSource& source : sources) sources_.push_back({source});
  }

  /// False if the rings do not fit the locked memory that is left.
  bool attach(std::uint32_t pid, unsigned cpu) {
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      OpenSource& open = sources_[index];
      const int event = open.on_cpu.emplace_back(open_on_cpu(open.source.attributes, pid, cpu)).get();
      if (index <= stack_source) {
        std::optional<PerfRing> ring =
            PerfRing::map(event, index == main_source ? shape_.main_bytes : shape_.stack_ring_bytes);
        if (!ring) return false;
        rings_.push_back(std::move(*ring));
      } else if (::ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, sources_[main_source].on_cpu.back().get()) != 0) {
        fail_with_errno("the kernel will not let them share a buffer");
      }
      std::uint64_t id = 0;
      if (::ioctl(event, PERF_EVENT_IOC_ID, &id) != 0) fail_with_errno("the kernel does not name them");
      source_by_id_[id] = index;
    }
    // Edge-triggered, because an event whose processes have all ended stays readable.
    epoll_event interest{.events = EPOLLIN | EPOLLET};
    ::epoll_ctl(wake_.get(), EPOLL_CTL_ADD, sources_[main_source].on_cpu.back().get(), &interest);
    return true;
  }

  void drain(const Sink& sink) override {
    std::array<epoll_event, 256> woken;
    ::epoll_wait(wake_.get(), woken.data(), woken.size(), 0);
    // Code is mapped before it runs, so every mapping that an earlier sample needs is in some ring by now.
    const std::uint64_t horizon_ns = monotonic_ns();
    measure_multiplexing(horizon_ns);
    const PerfLayout stamp_layout = sources_[main_source].source.layout();
    pending_.clear();
    for (PerfRing& ring : rings_) {
      while (const std::optional<Bytes> record = ring.reader().peek()) {
        const PerfStamp stamp = perf_stamp(*record, stamp_layout);
        if (stamp.time_ns >= horizon_ns) break;
        pending_.push_back({stamp.time_ns, source_by_id_[stamp.event_id], *record});
        ring.reader().skip(*record);
      }
    }
    std::ranges::stable_sort(pending_, {}, &Pending::time_ns);
    for (const Pending& pending : pending_) pass_on(pending, sink);
    for (PerfRing& ring : rings_) ring.reader().release();
  }

  milliseconds drain_interval() const override {
    const std::uint64_t fill_ns =
        shape_.stack_ring_bytes / shape_.stack_bytes * sources_[stack_source].source.attributes.sample_period;
    return std::clamp(milliseconds(fill_ns / 3 / 1'000'000), milliseconds(1), milliseconds(100));
  }

  int wake_fd() const override { return wake_.get(); }
  bool sees_kernel() const override { return sources_[stack_source].source.attributes.exclude_kernel == 0; }

 private:
  struct Pending {
    std::uint64_t time_ns;
    std::size_t source;
    Bytes record;
  };

  void pass_on(const Pending& pending, const Sink& sink) {
    const OpenSource& open = sources_[pending.source];
    std::optional<Observation> observation = parse_perf_record(pending.record, open.source.layout());
    if (!observation) return;
    if (auto* sample = std::get_if<SampleTaken>(&observation->what)) {
      if (open.source.replaces_next) ++replaced_[observation->tid];
      if (pending.source == main_source && was_replaced(observation->tid)) return;
      sample->metric = open.source.metric;
      const std::uint64_t weight = std::max<std::uint64_t>(sample->weight, 1) * open.source.weight;
      sample->weight = static_cast<std::uint64_t>(static_cast<double>(weight) * open.scale);
    } else if (std::holds_alternative<TaskEnded>(observation->what)) {
      replaced_.erase(observation->tid);
    } else if (open.source.replaces_next ||
               (open.source.metric != time_metric && std::holds_alternative<Throttled>(observation->what))) {
      return;  // Such a loss or pause costs no time sample.
    }
    sink(*observation);
  }

  bool was_replaced(std::uint32_t tid) {
    const auto entry = replaced_.find(tid);
    if (entry == replaced_.end() || entry->second == 0) return false;
    --entry->second;
    return true;
  }

  /// With more events than hardware counters the kernel takes turns, and each sample stands for more.
  void measure_multiplexing(std::uint64_t now_ns) {
    if (now_ns < next_multiplexing_check_ns_) return;
    std::optional<std::uint64_t> program_ns;
    for (OpenSource& open : sources_) {
      if (!open.source.may_be_multiplexed) continue;
      if (!program_ns) program_ns = sources_[stack_source].running_ns();
      const std::uint64_t counted_ns = open.running_ns();
      if (counted_ns > 0)
        open.scale = std::max(1.0, static_cast<double>(*program_ns) / static_cast<double>(counted_ns));
    }
    // The shares settle as the run goes on; until then they are read at every drain.
    if (program_ns > multiplexing_check_ns) next_multiplexing_check_ns_ = now_ns + multiplexing_check_ns;
  }

  RingShape shape_;
  std::vector<OpenSource> sources_;
  std::vector<PerfRing> rings_;
  Descriptor wake_{::epoll_create1(EPOLL_CLOEXEC)};
  std::unordered_map<std::uint64_t, std::size_t> source_by_id_;
  std::unordered_map<std::uint32_t, std::uint64_t>
      replaced_;  // By thread id: plain samples still to be dropped.
  std::vector<Pending> pending_;
  std::uint64_t next_multiplexing_check_ns_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> open_perf_sampler(std::uint32_t pid, const SamplingPlan& plan,
                                           const std::vector<Event>& events) {
  if (const auto denial = perf_denial()) fail("{}. {}", denial->cause, denial->cure);
  const bool sees_kernel = can_sample(cpu_clock(true));
  for (const RingShape& shape : ring_shapes(plan, locked_memory_limits())) {
    auto sampler = std::make_unique<PerfSampler>(perf_sources(plan, shape, events, sees_kernel), shape);
    if (std::ranges::all_of(plan.cpus, [&](unsigned cpu) { return sampler->attach(pid, cpu); }))
      return sampler;
  }
  fail(
      "their buffers do not fit the memory that this user may lock. Bind each rank to its cores, or raise "
      "`ulimit -l` or kernel.perf_event_mlock_kb.");
}

}  // namespace loopglass::sample
