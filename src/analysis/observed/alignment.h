#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/dataflow/streams.h"

namespace loopglass::observed {

/// For each access of a contiguous stream that moves forwards: the power of two, up to a cache line, that
/// its first address is usually a multiple of. `starts` has those addresses, by member.
std::map<LinkAddress, unsigned> find_alignments(const dataflow::PathStreams& streams,
                                                std::span<const std::vector<std::uint64_t>> starts,
                                                unsigned line_bytes);

}  // namespace loopglass::observed
