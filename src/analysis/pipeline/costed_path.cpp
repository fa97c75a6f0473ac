#include "analysis/pipeline/costed_path.h"

#include <algorithm>
#include <optional>

namespace loopglass::pipeline {
namespace {

using isa::Operation;

void mark_branches(std::span<Step> steps, bool repeats) {
  for (std::size_t position = 0; position < steps.size(); ++position) {
    const isa::Instruction& instruction = *steps[position].instruction;
    if (instruction.control == isa::Control::next) continue;
    const bool is_last = position + 1 == steps.size();
    const bool falls_through =
        instruction.control == isa::Control::branch &&
        (is_last && !repeats ? instruction.target > instruction.address
                             : steps[is_last ? 0 : position + 1].instruction->address == instruction.end());
    steps[position].is_taken_branch = !falls_through;
    if (instruction.control == isa::Control::branch && position > 0)
      steps[position - 1].is_fused = steps[position - 1].cost->fuses_with_branch;
  }
}

/// The last conditional branch, and whatever sets its flags.
void mark_closing(std::span<Step> steps) {
  auto step = std::find_if(steps.rbegin(), steps.rend(),
                           [](const Step& one) { return one.instruction->control == isa::Control::branch; });
  if (step == steps.rend()) return;
  step->closes_loop = true;
  const isa::RegisterSet tested = step->instruction->reads;
  step = std::find_if(step + 1, steps.rend(),
                      [&](const Step& one) { return one.instruction->writes.intersects(tested); });
  if (step != steps.rend()) step->closes_loop = true;
}

void mark_data(std::span<Step> steps) {
  isa::RegisterSet data;
  for (Step& step : steps) {
    const isa::Instruction& instruction = *step.instruction;
    const bool moves = (step.loads() || step.stores()) && !step.stays_in_place();
    step.works_on_data = instruction.control == isa::Control::next &&
                         (!step.is_general() || moves || instruction.reads.intersects(data));
    instruction.writes.for_each([&](isa::Register reg) {
      const bool is_stepped_base =
          instruction.access && reg == instruction.access->base && !step.is_general();
      step.works_on_data && !is_stepped_base ? data.insert(reg) : data.erase(reg);
    });
  }
}

unsigned widest_data_bits(std::span<const Step> steps) {
  unsigned arithmetic = 0;
  unsigned arrays = 0;
  unsigned any = 0;
  for (const Step& step : steps) {
    const unsigned bits = step.data_bits();
    if (step.instruction->flops > 0) arithmetic = std::max(arithmetic, bits);
    if ((step.loads() || step.stores()) && !step.stays_in_place()) arrays = std::max(arrays, bits);
    if (step.works_on_data) any = std::max(any, bits);
  }
  return arithmetic != 0 ? arithmetic : arrays != 0 ? arrays : any != 0 ? any : machine::scalar_bits;
}

double fetch_cycles_of(std::span<const Step> steps, double slots, const machine::FrontEnd& front_end) {
  double bytes = 0;
  double blocks = 0;
  std::uint64_t block = UINT64_MAX;
  // An imagined path, stitched from several places, would lie in one piece.
  std::optional<std::uint64_t> follows_at;
  for (const Step& step : steps) {
    bytes += static_cast<double>(step.instruction->bytes.size());
    if (front_end.fetch_block_bytes == 0) continue;
    const std::uint64_t address = follows_at.value_or(step.instruction->address.value);
    follows_at =
        step.is_taken_branch ? std::nullopt : std::optional(address + step.instruction->bytes.size());
    const std::uint64_t begins_in = address & ~std::uint64_t{front_end.fetch_block_bytes - 1};
    if (begins_in != block) ++blocks;
    block = step.is_taken_branch ? UINT64_MAX : begins_in;
  }
  if (front_end.cached_slots == 0 || slots <= front_end.cached_slots) return blocks;
  return std::max(bytes / front_end.decoded_bytes_per_cycle,
                  static_cast<double>(steps.size()) / front_end.decoded_instructions_per_cycle);
}

/// The operation that a link applies to the carried value; `move` if it only passes it on.
Operation operation_of(const dataflow::Dependency& link, const Step& consumer) {
  if (link.through == dataflow::Dependency::Through::addend ||
      link.through == dataflow::Dependency::Through::step)
    return Operation::add;
  if (link.through == dataflow::Dependency::Through::address) return Operation::other;
  if (consumer.instruction->operation == Operation::fused_multiply_add) {
    const bool addend_is_in_memory = consumer.instruction->key_source == isa::no_register;
    return link.is_through_memory() && addend_is_in_memory ? Operation::add : Operation::other;
  }
  return consumer.instruction->operation == Operation::address ? Operation::add
                                                               : consumer.instruction->operation;
}

/// Whether anything but a store to a fixed place reads the chain's values on the way.
bool is_read_on_the_way(const Chain& chain, const CostedPath& path) {
  std::vector<bool> on_chain(path.steps.size());
  for (const dataflow::Dependency& link : chain.links) on_chain[link.consumer()] = true;
  return std::ranges::any_of(path.dependencies, [&](const dataflow::Dependency& link) {
    const Step& consumer = path.steps[link.consumer()];
    return on_chain[link.producer()] &&
           (consumer.stores() ? !consumer.stays_in_place() : !on_chain[link.consumer()]);
  });
}

}  // namespace

unsigned Step::data_bits() const {
  if (instruction->packed || instruction->element_bits == 0)
    return std::max(8U, unsigned{instruction->width_bits});
  return instruction->element_bits;
}

CostedPath::CostedPath(std::span<const isa::Instruction* const> path, bool repeats, const machine::Cpu& cpu,
                       const isa::Convention& convention, std::span<const flow::AccessMotion> motions)
    : cpu(cpu) {
  steps.reserve(path.size());
  for (const isa::Instruction* instruction : path) {
    Step& step = steps.emplace_back(Step{instruction, &cpu.cost(*instruction)});
    step.in_stack_slot =
        (step.loads() || step.stores()) && flow::is_frame_slot(*instruction->access, convention);
    has_fp_or_simd |= !step.is_general();
  }
  for (const flow::AccessMotion& motion : motions) {
    steps[motion.position].motion = &motion;
    steps[motion.position].in_stack_slot &= motion.is_fixed();  // The frame pointer may be any other pointer.
  }
  mark_branches(steps, repeats);
  mark_closing(steps);
  mark_data(steps);
  for (const Step& step : steps) slots += step.is_fused ? step.cost->slots - 1 : step.cost->slots;
  fetch_cycles = fetch_cycles_of(steps, slots, cpu.front_end());
  data_bits = widest_data_bits(steps);
  if (repeats) dependencies = dataflow::find_dependencies(path, motions, convention);
}

DependencyKind kind_of(const Chain& chain, const CostedPath& path) {
  if (chain.links.empty()) return DependencyKind::none;
  Operation shared = Operation::move;
  bool on_data = false;
  for (const dataflow::Dependency& link : chain.links) {
    const Step& consumer = path.steps[link.consumer()];
    const Operation operation = operation_of(link, consumer);
    on_data |= consumer.works_on_data && link.through != dataflow::Dependency::Through::step;
    if (operation == Operation::move || operation == shared) continue;
    if (shared != Operation::move) return DependencyKind::recurrence;
    shared = operation;
  }
  if (shared == Operation::add && !on_data) return DependencyKind::counter;
  const bool can_regroup = shared == Operation::add || shared == Operation::multiply ||
                           shared == Operation::min_max || shared == Operation::logic;
  return can_regroup && !is_read_on_the_way(chain, path) ? DependencyKind::reduction
                                                         : DependencyKind::recurrence;
}

}  // namespace loopglass::pipeline
