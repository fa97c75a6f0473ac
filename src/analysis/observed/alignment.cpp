#include "analysis/observed/alignment.h"

#include <algorithm>
#include <bit>

namespace loopglass::observed {
namespace {

unsigned usual_alignment(std::span<const std::uint64_t> addresses, unsigned line_bytes) {
  std::vector<unsigned> alignments;
  alignments.reserve(addresses.size());
  for (const std::uint64_t address : addresses)
    alignments.push_back(1U << std::countr_zero(address | line_bytes));
  std::ranges::sort(alignments);
  return alignments[alignments.size() / 2];
}

}  // namespace

std::map<LinkAddress, unsigned> find_alignments(const dataflow::PathStreams& streams,
                                                std::span<const std::vector<std::uint64_t>> starts,
                                                unsigned line_bytes) {
  std::map<LinkAddress, unsigned> alignments;
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    if (streams.stride(stream) != dataflow::Stride::one || streams.step_bytes(stream) <= 0) continue;
    const dataflow::StreamMembers members = streams.members(stream);
    const std::uint32_t lowest =
        std::ranges::min(members, {}, [&](std::uint32_t member) { return streams.bytes_of(member).begin; });
    for (const std::uint32_t member : members) {
      const isa::Instruction& instruction = streams.instruction(member);
      // The copies that unrolling made would be one vector.
      const bool is_unrolled = streams.step_bytes(stream) > instruction.access->size_bytes;
      const std::vector<std::uint64_t>& own = starts[is_unrolled ? lowest : member];
      if (!own.empty()) alignments[instruction.address] = usual_alignment(own, line_bytes);
    }
  }
  return alignments;
}

}  // namespace loopglass::observed
