#pragma once

#include <optional>
#include <span>
#include <vector>

#include "quality/byte_ranges.h"
#include "quality/streams.h"

namespace loopglass::quality {

/// The bytes that the streams with a known step use, over those of the cache lines that they touch.
std::optional<double> cache_line_use_pct(const PathStreams& streams, unsigned line_bytes);

/// What one thread's snapshots showed of one load or store.
struct Sweeps {
  std::vector<ByteRange> ranges;  // One a snapshot: what that entry of the loop is known to pass over.
  std::uint64_t step_bytes = 0;   // 0 if it has no known step.
  std::uint64_t used_bytes = 0;   // Of each step, by its whole stream.
};

/// The bytes of the cache lines that the accesses touch. Empty if the snapshots are too few to tell.
std::optional<std::uint64_t> footprint_bytes(std::span<const Sweeps> accesses, unsigned line_bytes);

}  // namespace loopglass::quality
