#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collect/import/perf_file.h"

namespace loopglass::import {

/// How the samples of one of perf's events become an experiment's.
struct EventUse {
  experiment::MetricIndex metric = sample::time_metric;
  double weight_per_count = 1;  // For CPU time: nanoseconds for each unit of the period.
  std::uint64_t default_period = 0;

  std::uint64_t weight(std::uint64_t period) const;
};

/// What a first pass over the file tells.
struct PerfTiming {
  std::vector<EventUse> uses;  // One for each of the file's events.
  std::vector<experiment::Metric> metrics = {experiment::Metric::cpu_time()};
  bool from_cycles = false;
  bool excludes_kernel = false;
  bool has_call_paths = false;
  std::uint32_t hz = 0;
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
};

/// Time is taken from a clock event, or else from cycles. Throws Error if the file has samples of neither.
PerfTiming survey_timing(const PerfFile& file, const std::string& name);

}  // namespace loopglass::import
