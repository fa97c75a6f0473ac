#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/cache_hierarchy.h"

namespace loopglass::machine {

/// One cache level, or main memory.
struct MemoryLevel {
  CacheLevel level = CacheLevel::memory;
  std::uint64_t size_bytes = 0;  // What one core can fill; 0 for main memory.
  double latency_ns = 0;
  double core_bytes_per_s = 0;  // Bytes that a triad's instructions load and store, on one core.
  double all_cores_bytes_per_s = 0;
  double core_read_bytes_per_s = 0;  // A stream that only loads.
  double all_cores_read_bytes_per_s = 0;
  double line_walk_ns = 0;     // For each of many independent loads, one from every cache line in turn.
  double page_walk_ns = 0;     // The same, a 4 KB page and a line apart: down the columns of a matrix.
  unsigned sharing_cores = 1;  // How many of the measured cores share one such cache.
};

/// A figure that was not measured is 0.
struct MeasuredCost {
  double latency_cycles = 0;
  double throughput_cycles = 0;
};

/// An element's time in a routine of libm, and in its SIMD variant.
struct RoutineCost {
  double scalar_ns = 0;
  double vector_ns = 0;
};

/// The measured roofs of one host.
struct Calibration {
  std::string host;
  std::string cpu;
  unsigned cores = 0;
  double clock_hz = 0;
  double core_flops_per_s = 0;  // In double precision; twice that in single.
  double all_cores_flops_per_s = 0;
  std::vector<MemoryLevel> levels;                        // L1 first, main memory last.
  std::map<std::string, MeasuredCost> instruction_costs;  // By name_of(CostClass).
  std::map<std::string, RoutineCost> routine_costs;       // By the name in libm.

  CacheHierarchy caches() const;
  /// Null if the host has no such level.
  const MemoryLevel* find(CacheLevel level) const;
};

/// Measures this host, in about two seconds.
Calibration calibrate();
/// The host's calibration from the user's cache, measured first if it is not there, is old, or `refresh` is
/// set.
Calibration cached_calibration(bool refresh = false, Calibration (*measure)() = calibrate);

std::string to_text(const Calibration& calibration);
/// Throws Error if the text is damaged.
Calibration parse_calibration(std::string_view text);

}  // namespace loopglass::machine
