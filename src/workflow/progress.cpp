#include "workflow/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace loopglass::workflow {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) != 0), next_(Clock::now() + 500ms) {}

ProgressLine::~ProgressLine() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

profile::ProgressCallback ProgressLine::listener() {
  return [this](std::string_view step, std::size_t done, std::size_t total) { show(step, done, total); };
}

void ProgressLine::show(std::string_view step, std::size_t done, std::size_t total) {
  if (!on_terminal_) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || Clock::now() < next_) return;
  next_ = Clock::now() + 100ms;
  shown_ = true;
  std::fputs(fmt::format("\r{}: {} of {}\x1b[K", step, done, total).c_str(), stderr);
}

}  // namespace loopglass::workflow
