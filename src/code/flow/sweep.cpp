#include "code/flow/sweep.h"

#include <algorithm>

namespace loopglass::flow {
namespace {

void sweep_range(const Code& code, AddressRange range, const std::set<LinkAddress>& anchors,
                 std::vector<isa::Instruction>& instructions) {
  const Bytes bytes = code.module.bytes_at(range.begin);
  const std::size_t size = std::min(bytes.size(), range.size());
  auto anchor = anchors.upper_bound(range.begin);
  for (std::size_t offset = 0; offset < size && instructions.size() < max_instructions;) {
    const LinkAddress address = range.begin + offset;
    while (anchor != anchors.end() && *anchor <= address) ++anchor;
    const std::size_t limit = anchor == anchors.end() ? size : std::min(size, *anchor - range.begin);
    if (const auto instruction = code.decoder.decode(bytes.subspan(offset, limit - offset), address)) {
      instructions.push_back(*instruction);
      offset += instruction->bytes.size();
    } else {
      offset += code.decoder.convention().instruction_alignment;
    }
  }
}

}  // namespace

bool contains(const binary::Function& function, LinkAddress address) {
  return std::ranges::any_of(function.ranges, [&](AddressRange range) { return range.contains(address); });
}

std::vector<isa::Instruction> sweep(const Code& code, const binary::Function& function,
                                    const std::set<LinkAddress>& anchors) {
  std::vector<AddressRange> ranges = function.ranges;
  std::ranges::sort(ranges);
  std::size_t size_bytes = 0;
  for (const AddressRange& range : ranges) size_bytes += range.size();
  std::vector<isa::Instruction> instructions;
  constexpr std::size_t short_instruction_bytes = 3;
  instructions.reserve(std::min(size_bytes / short_instruction_bytes + 1, max_instructions));
  for (const AddressRange& range : ranges) sweep_range(code, range, anchors, instructions);
  return instructions;
}

}  // namespace loopglass::flow
