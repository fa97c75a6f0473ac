#pragma once

#include <string>
#include <vector>

namespace loopglass::sample {

/// One thing that recording can use, as this user finds it on this machine.
struct Capability {
  std::string name;
  bool works = false;
  std::string detail;  // What it gives, or why it does not work and the setting that would enable it.
};

/// Tries each one for real.
std::vector<Capability> diagnose();

}  // namespace loopglass::sample
