#pragma once

#include <filesystem>
#include <string>

namespace loopglass::workflow {

struct CalibrateRequest {
  std::string folder;  // An experiment to add the measurements to, or empty.
  bool with_costs = false;
};

/// Measures this machine afresh, and prints what it found.
void calibrate(const CalibrateRequest& request);

/// Adds this machine's roofs to the experiment, and measures them if that was never done. A failure is a
/// warning.
void add_calibration(const std::filesystem::path& folder);

}  // namespace loopglass::workflow
