#include "collect/sample/cpu_events.h"

#include <sys/ioctl.h>

#include <array>

#include "collect/sample/perf_sampler.h"

namespace loopglass::sample {
namespace {

/// Empty if the task has ended.
Descriptor open_on_cpu(perf_event_attr& attributes, std::uint32_t task, unsigned cpu) {
  Descriptor event = open_perf_event(attributes, task, static_cast<int>(cpu));
  if (!event && errno == EINVAL && attributes.build_id != 0) {  // Before Linux 5.12.
    attributes.build_id = 0;
    event = open_perf_event(attributes, task, static_cast<int>(cpu));
  }
  if (!event && errno == EMFILE)
    fail("they need more open files than the limit allows. Raise it with `ulimit -n`.");
  if (!event && errno != ESRCH) fail_with_errno("the kernel refuses one of them on CPU {}", cpu);
  return event;
}

/// Empty if the task has ended.
std::vector<Descriptor> open_all(std::vector<PerfSource>& sources, std::uint32_t task, unsigned cpu) {
  std::vector<Descriptor> events;
  for (PerfSource& source : sources) {
    try {
      if (!events.emplace_back(open_on_cpu(source.attributes, task, cpu))) return {};
    } catch (const Error& error) {
      if (source.metric == time_metric) throw;
      throw EventRefused(source.metric - 1, error);
    }
  }
  return events;
}

}  // namespace

std::unique_ptr<CpuEvents> CpuEvents::open(unsigned cpu, std::span<const std::uint32_t> tasks,
                                           std::vector<PerfSource>& sources, const RingShape& shape) {
  auto opened = std::make_unique<CpuEvents>();
  opened->source_count_ = sources.size();
  for (const std::uint32_t task : tasks) {
    if (!opened->add_task(open_all(sources, task, cpu), shape)) return nullptr;
  }
  if (opened->events_.empty()) return nullptr;
  return opened;
}

bool CpuEvents::add_task(std::vector<Descriptor> events, const RingShape& shape) {
  for (std::size_t source = 0; source < events.size(); ++source) {
    const int event = events_.emplace_back(std::move(events[source])).get();
    if (rings_.size() <= stack_source) {
      std::optional<PerfRing> ring =
          PerfRing::map(event, source == main_source ? shape.main_bytes : shape.stack_ring_bytes);
      if (!ring) return false;
      rings_.push_back(std::move(*ring));
    } else if (::ioctl(event, PERF_EVENT_IOC_SET_OUTPUT,
                       events_[source == stack_source ? stack_source : main_source].get()) != 0) {
      fail_with_errno("the kernel will not let them share a buffer");
    }
    if (::ioctl(event, PERF_EVENT_IOC_ID, &ids_.emplace_back()) != 0)
      fail_with_errno("the kernel does not name them");
  }
  return true;
}

std::uint64_t CpuEvents::running_ns(std::size_t source) const {
  std::uint64_t sum = 0;
  for (std::size_t index = source; index < events_.size(); index += source_count_) {
    std::array<std::uint64_t, 2> count_and_time{};
    if (::read(events_[index].get(), count_and_time.data(), sizeof count_and_time) > 0)
      sum += count_and_time[1];
  }
  return sum;
}

}  // namespace loopglass::sample
