#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collect/sample/perf_event.h"

// libpfm4, which knows every CPU's events by name.
namespace loopglass::sample {

/// Empty if the name means nothing on this CPU. The event may still be out of reach, as in a virtual machine.
std::optional<EventCode> encode_event(const std::string& name);

/// The names of this CPU's own events, without their unit masks.
std::vector<std::string> native_event_names();

}  // namespace loopglass::sample
