#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "machine/calibration.h"

namespace loopglass::machine {

/// What a loop did, over all its threads.
struct Work {
  double flops = 0;
  double bytes = 0;
  double time_s = 0;     // Of its slowest thread.
  unsigned threads = 1;  // On one host.
  unsigned hosts = 1;
  bool single_precision = false;
  std::optional<std::uint64_t> footprint_bytes;  // Of one thread.
};

struct RooflinePlace {
  std::string roof;  // "compute", or a MemoryLevel's name.
  double attainable_gflops = 0;
  double attained_pct = 0;  // Of that roof.
  bool level_is_inferred =
      false;  // The footprint is unknown: this is the slowest level that its speed allows.
};

std::optional<RooflinePlace> place_on_roofline(const Work& work, const Calibration& calibration);

}  // namespace loopglass::machine
