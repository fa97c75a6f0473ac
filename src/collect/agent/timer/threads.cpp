// Gives each new thread its timer.

#include <pthread.h>
#include <threads.h>

#include <algorithm>
#include <array>

#include "collect/agent/timer/process.h"
#include "collect/agent/timer/sampling.h"
#include "collect/agent/timer/system.h"

namespace loopglass::agent::timer {
namespace {

/// What a new thread needs from its creator. A static pool, since a thread's first malloc or free would give
/// it an arena that the program never asked for.
struct Handover {
  std::atomic<bool> in_use;
  void* routine;
  void* argument;
  std::size_t stack_bytes;
};
std::array<Handover, 1024> handovers;

Wrapped<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> real_pthread_create(
    "pthread_create");
Wrapped<int(thrd_t*, thrd_start_t, void*)> real_thrd_create("thrd_create");

std::size_t stack_bytes_of(const pthread_attr_t* attributes) {
  pthread_attr_t defaults;
  ::pthread_attr_init(&defaults);
  std::size_t bytes = 0;
  ::pthread_attr_getstacksize(attributes != nullptr ? attributes : &defaults, &bytes);
  ::pthread_attr_destroy(&defaults);
  return bytes;
}

/// Null if the thread is to run without a timer.
Handover* take_handover(void* routine, void* argument, const pthread_attr_t* attributes) {
  if (!is_recording()) return nullptr;
  for (Handover& handover : handovers) {
    if (handover.in_use.exchange(true, std::memory_order_acquire)) continue;
    handover.routine = routine;
    handover.argument = argument;
    handover.stack_bytes = stack_bytes_of(attributes);
    return &handover;
  }
  return nullptr;
}

/// glibc puts a thread's descriptor at the top of its stack's memory, above its thread-local data.
__attribute__((noinline)) void begin_thread(std::size_t stack_bytes) {
  constexpr std::uint64_t first_frames_bytes = 1024;
  const auto descriptor = static_cast<std::uint64_t>(::pthread_self());
  const auto here = reinterpret_cast<std::uint64_t>(__builtin_frame_address(0));
  const bool is_as_expected = descriptor > here && descriptor - here < stack_bytes;
  announce_thread();
  start_sampling(is_as_expected
                     ? StackBounds{descriptor - stack_bytes, std::min(descriptor, here + first_frames_bytes)}
                     : StackBounds{});
}

/// It ends in a tail call, and so leaves no frame in the program's call paths.
template <class Result>
Result run_thread(void* pointer) {
  auto* handover = static_cast<Handover*>(pointer);
  auto* routine = reinterpret_cast<Result (*)(void*)>(handover->routine);
  void* argument = handover->argument;
  const std::size_t stack_bytes = handover->stack_bytes;
  handover->in_use.store(false, std::memory_order_release);
  if (!is_left_alone()) begin_thread(stack_bytes);
  return routine(argument);
}

int release_on_failure(Handover* handover, int error) {
  if (error != 0) handover->in_use.store(false, std::memory_order_release);
  return error;
}

}  // namespace

LOOPGLASS_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                    void* (*routine)(void*), void* argument) noexcept {
  Handover* handover = take_handover(reinterpret_cast<void*>(routine), argument, attributes);
  if (handover == nullptr) return real_pthread_create.get()(thread, attributes, routine, argument);
  return release_on_failure(handover,
                            real_pthread_create.get()(thread, attributes, run_thread<void*>, handover));
}

LOOPGLASS_EXPORT int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  Handover* handover = take_handover(reinterpret_cast<void*>(routine), argument, nullptr);
  if (handover == nullptr) return real_thrd_create.get()(thread, routine, argument);
  return release_on_failure(handover, real_thrd_create.get()(thread, run_thread<int>, handover));
}

}  // namespace loopglass::agent::timer
