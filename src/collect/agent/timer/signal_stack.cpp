#include "collect/agent/timer/signal_stack.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <csignal>

#include "collect/agent/timer/process.h"
#include "collect/agent/timer/system.h"

namespace loopglass::agent::timer {
namespace {

// Only the pages in use take memory. The program's own handlers with SA_ONSTACK may run here too.
constexpr std::size_t stack_bytes = std::size_t{256} << 10;
constexpr std::size_t guard_bytes = std::size_t{64} << 10;

Wrapped<int(const stack_t*, stack_t*)> real_sigaltstack("sigaltstack");

thread_local char* memory;
thread_local stack_t programs_stack;  // What it asked for, while ours stands in.

stack_t ours() { return {.ss_sp = memory + guard_bytes, .ss_flags = 0, .ss_size = stack_bytes}; }

stack_t current() {
  stack_t stack{};
  ::syscall(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

bool is_ours(const stack_t& stack) { return memory != nullptr && stack.ss_sp == ours().ss_sp; }

/// Ours stands in for none, and for one that cannot hold the kernel's frame and our handler's.
void stand_in_if_needed() {
  constexpr std::size_t handler_bytes = 2048;
  constexpr std::size_t old_kernels_frame_bytes = 5120;
  const std::size_t needed =
      std::max<std::size_t>(::getauxval(AT_MINSIGSTKSZ), old_kernels_frame_bytes) + handler_bytes;
  const stack_t found = current();
  if ((found.ss_flags & SS_DISABLE) == 0 && found.ss_size >= needed) return;
  programs_stack = found;
  const stack_t stack = ours();
  ::syscall(SYS_sigaltstack, &stack, nullptr);
}

}  // namespace

void find_signal_stack_function() { real_sigaltstack.get(); }

bool add_signal_stack() {
  if (memory != nullptr) return true;  // A fork's child has its parent's.
  const long mapped = ::syscall(SYS_mmap, nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1L, 0L);
  if (mapped == -1) return false;
  memory = reinterpret_cast<char*>(mapped);
  ::syscall(SYS_mprotect, memory, guard_bytes, PROT_NONE);
  stand_in_if_needed();
  return true;
}

void remove_signal_stack() {
  // The kernel refuses while a handler runs on it.
  if (memory == nullptr || (is_ours(current()) && ::syscall(SYS_sigaltstack, &programs_stack, nullptr) != 0))
    return;
  ::syscall(SYS_munmap, memory, guard_bytes + stack_bytes);
  memory = nullptr;
}

LOOPGLASS_EXPORT int sigaltstack(const stack_t* stack, stack_t* old_stack) noexcept {
  if (memory == nullptr || is_left_alone()) return real_sigaltstack.get()(stack, old_stack);
  // No sample may come while a stack that is too small is in place.
  const std::uint64_t all = ~std::uint64_t{0};
  std::uint64_t mask = 0;
  ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
  const int result = real_sigaltstack.get()(stack, old_stack);
  if (result == 0 && old_stack != nullptr && is_ours(*old_stack)) *old_stack = programs_stack;
  if (result == 0 && stack != nullptr) stand_in_if_needed();
  ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
  return result;
}

}  // namespace loopglass::agent::timer
