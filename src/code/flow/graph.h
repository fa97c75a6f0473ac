#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "code/isa/instruction.h"

namespace loopglass::flow {

using BlockId = std::uint32_t;

/// Instructions that run in a row. A call that returns does not end a block.
struct Block {
  std::uint32_t first = 0;  // Into Graph::instructions.
  std::uint32_t count = 0;
  std::vector<BlockId> successors;
  std::vector<BlockId> predecessors;
};

/// A function's control-flow graph. Blocks and instructions are in address order, and each instruction is in
/// one block: padding and data are left out.
struct Graph {
  std::vector<isa::Instruction> instructions;
  std::vector<Block> blocks;
  std::vector<BlockId> roots;  // The entry, then landing pads and code that no known edge reaches.
  bool has_unresolved_jump = false;
  std::string problem;  // Why a part could not be decoded, as a sentence; empty if all was.

  std::span<const isa::Instruction> instructions_of(BlockId block) const {
    return std::span(instructions).subspan(blocks[block].first, blocks[block].count);
  }
  /// The index of the instruction that covers `address`.
  std::optional<std::uint32_t> instruction_at(LinkAddress address) const;
  std::optional<BlockId> block_at(LinkAddress address) const;
  BlockId block_of(std::uint32_t instruction) const;
  const isa::Instruction& last_instruction_of(BlockId block) const { return instructions_of(block).back(); }
};

}  // namespace loopglass::flow
