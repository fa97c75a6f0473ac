#pragma once

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>

// The signal handler makes its system calls directly: sanitizers and other preloaded libraries wrap libc's
// functions with code that is not safe there.
namespace loopglass::agent::timer {

#define LOOPGLASS_EXPORT extern "C" __attribute__((visibility("default")))

/// 0 if the kernel lacks the clock.
inline std::uint64_t read_clock_ns(clockid_t clock) {
  timespec time{};
  ::syscall(SYS_clock_gettime, clock, &time);
  return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

/// The function that one of our wrappers hides. It is looked up on first use, since other libraries'
/// constructors may call the wrapper before ours has run.
template <class Function>
class Wrapped {
 public:
  explicit constexpr Wrapped(const char* name) : name_(name) {}

  Function* get() {
    Function* function = function_.load(std::memory_order_relaxed);
    if (function == nullptr) {
      function = reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name_));
      function_.store(function, std::memory_order_relaxed);
    }
    return function;
  }

 private:
  const char* name_;
  std::atomic<Function*> function_{nullptr};
};

}  // namespace loopglass::agent::timer
