#pragma once

#include <chrono>
#include <mutex>

#include "analysis/profile_builder/options.h"

namespace loopglass::workflow {

/// One line on standard error that follows long work, and is wiped when the work ends. Only on a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Valid for as long as this is.
  profile::ProgressCallback listener();

 private:
  void show(std::string_view step, std::size_t done, std::size_t total);

  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
  std::mutex mutex_;
};

}  // namespace loopglass::workflow
