#include "quality/vectorization.h"

#include <algorithm>

namespace loopglass::quality {
namespace {

using Path = std::span<const isa::Instruction* const>;

const isa::Instruction* last_general(Path path, isa::Operation operation) {
  const auto found = std::find_if(path.rbegin(), path.rend(), [&](const isa::Instruction* instruction) {
    return instruction->operation == operation && instruction->domain == isa::Domain::general;
  });
  return found == path.rend() ? nullptr : *found;
}

const isa::Instruction* closing_instruction(Path path) {
  const isa::Instruction* compare = last_general(path, isa::Operation::compare);
  return compare != nullptr ? compare : last_general(path, isa::Operation::add);
}

/// The general registers that make addresses or decide when the loop ends.
isa::RegisterSet bookkeeping_registers(Path path, const isa::Instruction* closing) {
  isa::RegisterSet registers;
  const auto add = [&](isa::Register reg) {
    if (isa::is_general(reg)) registers.insert(reg);
  };
  if (closing != nullptr) closing->reads.for_each(add);
  for (const isa::Instruction* instruction : path) {
    if (!instruction->access) continue;
    add(instruction->access->base);
    add(instruction->access->index);
  }
  return registers;
}

}  // namespace

Candidates count_candidates(Path path, bool is_loop, unsigned vector_bits) {
  const isa::Instruction* closing = is_loop ? closing_instruction(path) : nullptr;
  const isa::RegisterSet bookkeeping = bookkeeping_registers(path, closing);
  Candidates candidates;
  unsigned total_bits = 0;
  for (const isa::Instruction* instruction : path) {
    if (instruction->candidacy == isa::Candidacy::never) continue;
    if (instruction->candidacy == isa::Candidacy::unless_bookkeeping &&
        (instruction == closing || instruction->writes.intersects(bookkeeping)))
      continue;
    CandidateCount& count =
        instruction->domain == isa::Domain::floating ? candidates.floating : candidates.integer;
    count.all += 1;
    count.packed += instruction->packed ? 1 : 0;
    total_bits += std::min<unsigned>(instruction->width_bits, vector_bits);
  }
  candidates.full_vectors = static_cast<double>(total_bits) / vector_bits;
  return candidates;
}

}  // namespace loopglass::quality
