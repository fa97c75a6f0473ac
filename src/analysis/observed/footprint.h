#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/dataflow/byte_ranges.h"
#include "analysis/dataflow/streams.h"

namespace loopglass::observed {

/// Accesses with one step and near addresses. They share their cache lines, whichever registers they use.
struct AccessGroup {
  std::int64_t step_bytes = 0;
  dataflow::ByteRange extent;       // In one iteration, as PathStreams::bytes_of places it.
  std::uint64_t used_bytes = 0;     // Of each step.
  std::uint64_t touched_bytes = 0;  // The same, in whole lines.
};

/// Of the streams that move by a known step.
std::vector<AccessGroup> find_access_groups(const dataflow::PathStreams& streams, unsigned line_bytes);
std::optional<double> cache_line_use_pct(std::span<const AccessGroup> groups);

/// What one thread's snapshots showed of one load or store.
struct AddressRanges {
  std::vector<dataflow::ByteRange>
      ranges;                       // One a snapshot: what that entry of the loop is known to pass over.
  std::uint64_t step_bytes = 0;     // 0 if it has no known step.
  std::uint64_t touched_bytes = 0;  // Of each step, by its whole group.
};

struct Footprint {
  std::uint64_t bytes = 0;
  bool is_partial = false;  // Some accesses were seen too seldom, or never.
};

/// The cache lines that the accesses touch. Empty if most of those that were seen were seen too seldom.
std::optional<Footprint> find_footprint(std::span<const AddressRanges> accesses, unsigned line_bytes);

}  // namespace loopglass::observed
