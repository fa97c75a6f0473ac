#pragma once

#include <optional>

#include "collect/sample/observation.h"
#include "support/architecture.h"

// The records of a perf ring buffer or a perf.data file. Each is passed whole, with its header.
// Damaged ones throw Error.
namespace loopglass::sample {

/// The members of perf_event_attr that shape an event's records.
struct PerfLayout {
  Architecture architecture = host_architecture;
  std::uint64_t sample_type = 0;
  std::uint64_t read_format = 0;
  std::uint64_t sample_regs_user = 0;
  bool sample_id_all = false;
};

/// The sample_regs_user that asks for the general registers and the program counter.
std::uint64_t perf_general_registers(Architecture architecture);
std::uint64_t perf_program_counter(Architecture architecture);

struct PerfStamp {
  std::uint64_t time_ns = 0;   // 0 if the layout has none.
  std::uint64_t event_id = 0;  // Likewise.
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
};

/// Enough to sort records and to find their event, at a small part of the cost of parsing them.
PerfStamp perf_stamp(Bytes record, const PerfLayout& layout);

/// Empty for a record that does not concern user code. A sample's weight is its period, or 0 if the layout
/// has none; its metric is left to the caller.
std::optional<Observation> parse_perf_record(Bytes record, const PerfLayout& layout);

}  // namespace loopglass::sample
