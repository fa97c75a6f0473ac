#include "collect/agent/timer/sampling.h"

#include <algorithm>

#include "collect/agent/timer/mappings.h"
#include "collect/agent/timer/outbox.h"
#include "collect/agent/timer/process.h"
#include "collect/agent/timer/signal_stack.h"
#include "collect/agent/timer/system.h"

namespace loopglass::agent::timer {
namespace {

using std::uint64_t;

// The kernel's names for the calling thread's clocks that count whole ticks: all of them, and those that
// found it in user code. A CPU timer fires from such a tick, so they tell which kind it was.
constexpr clockid_t all_ticks_clock = -4;
constexpr clockid_t user_ticks_clock = -3;

constexpr int our_timer_mark = 0x6c6f6f70;
constexpr std::size_t kernel_signal_set_bytes = 8;

struct ThreadClocks {
  uint64_t charged_ns;  // The CPU time that samples stand for, from the thread's start.
  uint64_t all_ticks_ns;
  uint64_t user_ticks_ns;
  std::int64_t kernel_debt_ns;  // Kernel time that no sample stands for yet.
};

struct Sampling {
  bool active;
  int timer;
  StackBounds stack;
  ThreadClocks clocks;
  uint64_t last_address;
  bool last_in_kernel;
  uint64_t dice;
};
thread_local Sampling sampling;

struct Position {
  uint64_t instruction;
  uint64_t stack;
};

#ifdef __x86_64__
Position position_in(const mcontext_t& machine) {
  return {static_cast<uint64_t>(machine.gregs[REG_RIP]), static_cast<uint64_t>(machine.gregs[REG_RSP])};
}

void copy_registers(const mcontext_t& machine, volatile uint64_t* out) {
  static constexpr std::array dwarf_order = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                             REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                             REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (const int slot : dwarf_order) *out++ = machine.gregs[slot];
}
#else
Position position_in(const mcontext_t& machine) { return {machine.pc, machine.sp}; }

void copy_registers(const mcontext_t& machine, volatile uint64_t* out) {
  for (const uint64_t value : machine.regs) *out++ = value;
  *out = machine.sp;
}
#endif

/// The kernel checks timers only at its tick, so a sample stands for the whole periods since the last one.
uint64_t take_weight_ns() {
  const uint64_t period_ns = channel().period_ns;
  const uint64_t due_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + period_ns / 2;
  const uint64_t weight_ns = (due_ns - std::min(due_ns, sampling.clocks.charged_ns)) / period_ns * period_ns;
  sampling.clocks.charged_ns += weight_ns;
  return weight_ns;
}

bool stands_for_kernel(uint64_t weight_ns) {
  ThreadClocks& clocks = sampling.clocks;
  // In this order, a tick between the two reads is owed back at the next sample.
  const uint64_t user_ns = read_clock_ns(user_ticks_clock) - clocks.user_ticks_ns;
  const uint64_t all_ns = read_clock_ns(all_ticks_clock) - clocks.all_ticks_ns;
  clocks.user_ticks_ns += user_ns;
  clocks.all_ticks_ns += all_ns;
  const auto weight = static_cast<std::int64_t>(weight_ns);
  if (all_ns > user_ns)
    clocks.kernel_debt_ns += weight * static_cast<std::int64_t>(1024 * (all_ns - user_ns) / all_ns) / 1024;
  if (2 * clocks.kernel_debt_ns < weight) return false;
  clocks.kernel_debt_ns -= weight;
  return true;
}

/// By chance, so that the samples with a stack cannot keep step with the program.
bool wants_stack() {
  sampling.dice = sampling.dice * 6364136223846793005U + 1442695040888963407U;
  return (sampling.dice >> 33) % channel().samples_per_stack == 0;
}

void copy_stack(uint64_t top, const Letter& letter) {
  // Of a stack that we do not know, such as a coroutine's, nothing can safely be read.
  const bool is_own = top >= sampling.stack.low && top < sampling.stack.high && top % sizeof(uint64_t) == 0;
  const uint64_t words =
      is_own ? std::min<uint64_t>(sampling.stack.high - top, max_payload_bytes) / sizeof(uint64_t) : 0;
  // Volatile, so that it does not become a call to memcpy, which a sanitizer would check.
  const auto* from = reinterpret_cast<const volatile uint64_t*>(top);
  auto* to = reinterpret_cast<uint64_t*>(letter->payload());
  for (uint64_t word = 0; word < words; ++word) to[word] = from[word];
  letter->payload_bytes = words * sizeof(uint64_t);
}

/// `machine` is null for the time after the last sample, which goes to the same place.
bool send_sample(Pool& pool, uint64_t time_ns, uint64_t weight_ns, const mcontext_t* machine) {
  const Letter letter(pool, machine != nullptr ? MessageKind::sample : MessageKind::bare_sample, time_ns);
  if (!letter) return false;
  letter->address = sampling.last_address;
  letter->in_kernel = sampling.last_in_kernel ? 1 : 0;
  letter->weight_ns = weight_ns;
  if (machine != nullptr) copy_registers(*machine, letter->registers.data());
  if (machine != nullptr && &pool == &channel().large) copy_stack(position_in(*machine).stack, letter);
  return true;
}

void start_timer() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = sampling_signal;
  event.sigev_value.sival_int = our_timer_mark;
  event._sigev_un._tid = static_cast<pid_t>(::syscall(SYS_gettid));
  sampling.last_address = 0;
  sampling.dice = read_clock_ns(CLOCK_MONOTONIC);
  sampling.active = add_signal_stack() &&
                    ::syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampling.timer) == 0;
  if (!sampling.active) return remove_signal_stack();
  const timespec period{static_cast<time_t>(channel().period_ns / 1'000'000'000),
                        static_cast<long>(channel().period_ns % 1'000'000'000)};
  const itimerspec schedule{period, period};
  ::syscall(SYS_timer_settime, sampling.timer, 0, &schedule, nullptr);
  // Runtimes often start their threads with every signal blocked.
  const uint64_t ours = uint64_t{1} << (sampling_signal - 1);
  ::syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &ours, nullptr, kernel_signal_set_bytes);
}

}  // namespace

void start_sampling(StackBounds stack) {
  sampling.stack = stack;
  sampling.clocks = {read_clock_ns(CLOCK_THREAD_CPUTIME_ID), read_clock_ns(all_ticks_clock),
                     read_clock_ns(user_ticks_clock), 0};
  start_timer();
}

void restart_sampling_after_fork() { start_sampling(sampling.stack); }

void stop_sampling() {
  if (!sampling.active || is_left_alone()) return;
  sampling.active = false;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  ::syscall(SYS_timer_delete, sampling.timer);
  remove_signal_stack();
  const uint64_t time_ns = read_clock_ns(CLOCK_MONOTONIC);
  // Without this, each short thread would lose half a tick.
  const uint64_t weight_ns = take_weight_ns();
  if (sampling.last_address != 0 && weight_ns != 0) send_sample(channel().small, time_ns, weight_ns, nullptr);
  const Letter farewell(channel().small, MessageKind::task_ended, time_ns + 1);
}

bool is_from_our_timer(const siginfo_t& info) {
  return info.si_code == SI_TIMER && info.si_value.sival_int == our_timer_mark;
}

void take_sample(const ucontext_t& context) {
  const uint64_t weight_ns = sampling.active && !is_left_alone() ? take_weight_ns() : 0;
  if (weight_ns == 0) return;
  const mcontext_t* machine = &context.uc_mcontext;
  sampling.last_address = position_in(*machine).instruction;
  sampling.last_in_kernel = stands_for_kernel(weight_ns);
  const bool is_placed = announce_code_at(sampling.last_address, read_clock_ns(CLOCK_MONOTONIC));
  const uint64_t time_ns = read_clock_ns(CLOCK_MONOTONIC) + 1;
  const bool sent =
      is_placed && ((wants_stack() && send_sample(channel().large, time_ns, weight_ns, machine)) ||
                    send_sample(channel().small, time_ns, weight_ns, machine));
  if (!sent) channel().lost_samples.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace loopglass::agent::timer
