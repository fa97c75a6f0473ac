// Preloaded into loopglass, it makes the recorder fail while the program runs: FAULT is "throw" or "crash".
#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

static const std::string fault = std::getenv("FAULT");
static const int only_in_the_recorder = unsetenv("LD_PRELOAD");

extern "C" int poll(void* watched, unsigned long count, int timeout_ms) {
  static int calls = 0;
  if (++calls == 2) {
    if (fault == "crash") std::abort();
    throw std::logic_error("sabotage");
  }
  return reinterpret_cast<decltype(&poll)>(dlsym(RTLD_NEXT, "poll"))(watched, count, timeout_ms);
}
