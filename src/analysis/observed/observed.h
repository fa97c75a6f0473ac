#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "code/flow/function_flow.h"
#include "machine/cpu.h"
#include "support/register_state.h"

namespace loopglass::observed {

/// Estimates from the sampled registers.
struct Observed {
  std::vector<std::int64_t> strides_bytes;  // One a moving stream whose step is known.
  std::optional<double> trip_count;
  bool trip_count_is_exact = false;  // It was counted, or several snapshots all gave it.
  bool trip_count_varies = false;    // Two snapshots gave different ones.
  std::optional<double> cache_line_use_pct;
  std::optional<std::uint64_t> footprint_bytes;  // Of one thread, over all the loop's entries.
  bool footprint_is_partial = false;  // Some stream's addresses are unknown, so it is a lower bound.
  std::vector<std::optional<std::uint64_t>> stream_footprints_bytes;  // By stream; two may share an array.
  std::map<LinkAddress, unsigned> alignments_bytes;  // Of the first address of each contiguous access.
  std::uint32_t snapshots = 0;
};

struct Snapshot {
  LinkAddress address;       // Of the instruction that was about to run.
  std::uint32_t thread = 0;  // Unique among all processes.
  const RegisterState* state = nullptr;
};

/// What a run showed of one function. All empty without a run.
struct Evidence {
  std::span<const double> block_samples;  // By block.
  std::span<const std::uint64_t> block_counts;
  std::span<const Snapshot> snapshots;
};

struct Subject {
  const flow::FunctionFlow& flow;
  const isa::Decoder& decoder;
  const machine::Cpu& cpu;
  Evidence evidence;
};

}  // namespace loopglass::observed
