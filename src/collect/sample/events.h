#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collect/sample/perf_event.h"

// The events that are sampled beside time.
namespace loopglass::sample {

struct Counter {
  EventCode code;
  std::uint64_t period = 0;  // Occurrences between samples; 0 lets the kernel find one that fits the rate.
  std::uint64_t multiplier = 1;  // What one occurrence adds to the event: the FLOP of a vector instruction.
};

/// One column of the report: the sum of its counters.
struct Event {
  std::string name;
  std::vector<Counter> counters;
};

/// cycles, instructions and flops, as far as the machine has them.
std::vector<Event> default_events();

/// From names separated by commas. Throws Error, listing those that the machine has, for one that it lacks.
std::vector<Event> named_events(std::string_view names);

/// The portable names that work here for this user.
std::vector<std::string> available_events();
bool has_hardware_counters();

}  // namespace loopglass::sample
