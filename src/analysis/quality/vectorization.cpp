#include "analysis/quality/vectorization.h"

#include <algorithm>

#include "analysis/dataflow/loop_exits.h"
#include "analysis/dataflow/streams.h"

namespace loopglass::quality {
namespace {

using Path = std::span<const isa::Instruction* const>;

const isa::Instruction* last_integer(Path path, isa::Operation operation) {
  const auto found = std::find_if(path.rbegin(), path.rend(), [&](const isa::Instruction* instruction) {
    return instruction->operation == operation &&
           (instruction->domain == isa::Domain::general || instruction->comparison);
  });
  return found == path.rend() ? nullptr : *found;
}

const isa::Instruction* closing_instruction(Path path) {
  if (!path.empty() && path.back()->control == isa::Control::branch) {
    const auto source = dataflow::condition_source(path, path.size() - 1);
    if (source && path[*source]->comparison) return path[*source];
  }
  const isa::Instruction* compare = last_integer(path, isa::Operation::compare);
  return compare != nullptr ? compare : last_integer(path, isa::Operation::add);
}

/// The general registers that make addresses or decide when the loop ends.
isa::RegisterSet bookkeeping_registers(Path path, const isa::Instruction* closing) {
  isa::RegisterSet registers;
  const auto add = [&](isa::Register reg) {
    if (isa::is_general(reg)) registers.insert(reg);
  };
  if (closing != nullptr) closing->reads.for_each(add);
  for (const isa::Instruction* instruction : path) {
    if (instruction->operation == isa::Operation::address) instruction->reads.for_each(add);
    if (!instruction->access) continue;
    add(instruction->access->base);
    add(instruction->access->index);
  }
  return registers;
}

/// A conversion is as wide as its source, and so is held against vectors of its source's kind.
bool converts_an_integer(const isa::Instruction& instruction) {
  if (instruction.operation != isa::Operation::convert || instruction.access) return false;
  bool reads_integer = false;
  instruction.reads.for_each([&](isa::Register reg) { reads_integer |= isa::is_general(reg); });
  return reads_integer;
}

}  // namespace

Candidates count_candidates(Path path, bool is_loop, const machine::Cpu& cpu) {
  const isa::Instruction* closing = is_loop ? closing_instruction(path) : nullptr;
  const isa::RegisterSet bookkeeping = bookkeeping_registers(path, closing);
  Candidates candidates;
  // AVX widened only the floating-point vectors.
  const double floating_bits = cpu.vector_bits();
  const double integer_bits =
      cpu.has(isa::Extension::avx) && !cpu.has(isa::Extension::avx2) ? 128 : floating_bits;
  for (const isa::Instruction* instruction : path) {
    if (instruction->candidacy == isa::Candidacy::never) continue;
    if (instruction->candidacy == isa::Candidacy::unless_bookkeeping) {
      isa::RegisterSet results = instruction->writes;
      results.erase(dataflow::stepped_base(*instruction));
      if (instruction == closing || results.intersects(bookkeeping)) continue;
    }
    const bool is_floating = instruction->domain == isa::Domain::floating;
    CandidateCount& count = is_floating ? candidates.floating : candidates.integer;
    count.all += 1;
    count.packed += instruction->packed ? 1 : 0;
    candidates.full_vectors +=
        std::min(1.0, instruction->width_bits /
                          (is_floating && !converts_an_integer(*instruction) ? floating_bits : integer_bits));
  }
  return candidates;
}

}  // namespace loopglass::quality
