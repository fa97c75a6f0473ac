#include "analysis/pipeline/costed_path.h"

#include <algorithm>
#include <optional>

#include "analysis/dataflow/loop_exits.h"

namespace loopglass::pipeline {
namespace {

void mark_branches(std::span<CostedInstruction> instructions, bool repeats) {
  for (std::size_t position = 0; position < instructions.size(); ++position) {
    const isa::Instruction& instruction = *instructions[position].instruction;
    if (instruction.control == isa::Control::next) continue;
    const bool is_last = position + 1 == instructions.size();
    const bool falls_through =
        instruction.control == isa::Control::branch &&
        (is_last && !repeats
             ? instruction.target > instruction.address
             : instructions[is_last ? 0 : position + 1].instruction->address == instruction.end());
    instructions[position].is_taken_branch = !falls_through;
    if (instruction.control == isa::Control::branch && position > 0)
      instructions[position - 1].is_fused = instructions[position - 1].cost->fuses_with_branch;
  }
}

/// The last conditional branch, and whatever sets its flags.
void mark_closing(std::span<const isa::Instruction* const> path, std::span<CostedInstruction> instructions) {
  for (std::size_t branch = path.size(); branch-- > 0;) {
    if (path[branch]->control != isa::Control::branch) continue;
    instructions[branch].closes_loop = true;
    if (const auto source = dataflow::condition_source(path, branch))
      instructions[*source].closes_loop = true;
    return;
  }
}

void mark_data(std::span<CostedInstruction> instructions) {
  isa::RegisterSet data;
  for (CostedInstruction& costed : instructions) {
    const isa::Instruction& instruction = *costed.instruction;
    const bool moves = (costed.loads() || costed.stores()) && !costed.stays_in_place();
    costed.works_on_data = instruction.control == isa::Control::next &&
                           (!costed.is_general() || moves || instruction.reads.intersects(data));
    instruction.writes.for_each([&](isa::Register reg) {
      const bool is_stepped_base =
          instruction.access && reg == instruction.access->base && !costed.is_general();
      costed.works_on_data && !is_stepped_base ? data.insert(reg) : data.erase(reg);
    });
  }
}

unsigned widest_data_bits(std::span<const CostedInstruction> instructions) {
  unsigned arithmetic = 0;
  unsigned arrays = 0;
  unsigned any = 0;
  for (const CostedInstruction& costed : instructions) {
    const unsigned bits = costed.data_bits();
    if (costed.instruction->flops > 0) arithmetic = std::max(arithmetic, bits);
    if ((costed.loads() || costed.stores()) && !costed.stays_in_place()) arrays = std::max(arrays, bits);
    if (costed.works_on_data) any = std::max(any, bits);
  }
  return arithmetic != 0 ? arithmetic : arrays != 0 ? arrays : any != 0 ? any : machine::scalar_bits;
}

double fetch_cycles_of(std::span<const CostedInstruction> instructions, double slots,
                       const machine::FrontEnd& front_end) {
  double bytes = 0;
  double blocks = 0;
  std::uint64_t block = UINT64_MAX;
  // An imagined path, stitched from several places, would lie in one piece.
  std::optional<std::uint64_t> follows_at;
  for (const CostedInstruction& costed : instructions) {
    bytes += static_cast<double>(costed.instruction->bytes.size());
    if (front_end.fetch_block_bytes == 0) continue;
    const std::uint64_t address = follows_at.value_or(costed.instruction->address.value);
    follows_at =
        costed.is_taken_branch ? std::nullopt : std::optional(address + costed.instruction->bytes.size());
    const std::uint64_t begins_in = address & ~std::uint64_t{front_end.fetch_block_bytes - 1};
    if (begins_in != block) ++blocks;
    block = costed.is_taken_branch ? UINT64_MAX : begins_in;
  }
  if (front_end.cached_slots == 0 || slots <= front_end.cached_slots) return blocks;
  return std::max(bytes / front_end.decoded_bytes_per_cycle,
                  static_cast<double>(instructions.size()) / front_end.decoded_instructions_per_cycle);
}

}  // namespace

unsigned CostedInstruction::data_bits() const {
  if (instruction->packed || instruction->element_bits == 0)
    return std::max(8U, unsigned{instruction->width_bits});
  return instruction->element_bits;
}

CostedPath::CostedPath(std::span<const isa::Instruction* const> path, bool repeats, const machine::Cpu& cpu,
                       const isa::Convention& convention, std::span<const flow::AffineAccess> motions)
    : cpu(cpu) {
  instructions.reserve(path.size());
  for (const isa::Instruction* instruction : path) {
    CostedInstruction& costed =
        instructions.emplace_back(CostedInstruction{instruction, &cpu.cost(*instruction)});
    costed.in_stack_slot =
        (costed.loads() || costed.stores()) && flow::is_frame_slot(*instruction->access, convention);
    has_fp_or_simd |= !costed.is_general();
  }
  for (const flow::AffineAccess& motion : motions) {
    instructions[motion.position].motion = &motion;
    instructions[motion.position].in_stack_slot &=
        motion.is_fixed();  // The frame pointer may be any other pointer.
  }
  mark_branches(instructions, repeats);
  mark_closing(path, instructions);
  mark_data(instructions);
  for (const CostedInstruction& costed : instructions)
    slots += costed.is_fused ? costed.cost->slots - 1 : costed.cost->slots;
  fetch_cycles = fetch_cycles_of(instructions, slots, cpu.front_end());
  data_bits = widest_data_bits(instructions);
  if (repeats) edges = dataflow::build_dataflow_graph(path, motions, convention);
}

}  // namespace loopglass::pipeline
