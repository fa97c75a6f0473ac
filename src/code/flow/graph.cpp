#include "code/flow/graph.h"

#include <algorithm>

namespace loopglass::flow {

std::optional<std::uint32_t> Graph::instruction_at(LinkAddress address) const {
  const auto after = std::ranges::upper_bound(instructions, address, {}, &isa::Instruction::address);
  if (after == instructions.begin() || address >= std::prev(after)->end()) return std::nullopt;
  return std::prev(after) - instructions.begin();
}

std::optional<BlockId> Graph::block_at(LinkAddress address) const {
  const std::optional<std::uint32_t> index = instruction_at(address);
  if (!index) return std::nullopt;
  return block_of(*index);
}

BlockId Graph::block_of(std::uint32_t instruction) const {
  return std::ranges::upper_bound(blocks, instruction, {}, &Block::first) - blocks.begin() - 1;
}

}  // namespace loopglass::flow
