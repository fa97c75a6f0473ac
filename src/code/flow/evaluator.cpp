#include "code/flow/evaluator.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace loopglass::flow {
namespace {

constexpr unsigned word_bytes = 8;
constexpr Value thread_pointer = unknown_value(~std::uint64_t{0});

constexpr auto unknown_registers = [] {
  std::array<Value, isa::register_count> values;
  for (std::size_t reg = 0; reg < values.size(); ++reg) values[reg] = unknown_value(reg);
  return values;
}();

/// Folds a value into a seed. It is weak alone: unknown_value() finishes the mixing.
std::uint64_t fold(std::uint64_t seed, Value value) {
  return (std::rotl(seed, 23) ^ value.unknown) * 0x9e3779b97f4a7c15 + value.number;
}

}  // namespace

bool is_frame_slot(const isa::Access& access, const isa::Convention& convention) {
  return access.index == isa::no_register && access.base != isa::no_register &&
         (access.base == convention.stack_pointer || access.base == convention.frame_pointer);
}

Clobber clobber_of(const Graph& graph, std::span<const BlockId> blocks, const isa::Convention& convention) {
  Clobber clobber;
  for (const BlockId block : blocks)
    for (const isa::Instruction& instruction : graph.instructions_of(block)) {
      clobber.registers |= instruction.writes;
      if (instruction.is_call()) clobber.registers |= convention.clobbered_by(instruction);
      if (instruction.access && instruction.access->stores && is_frame_slot(*instruction.access, convention))
        clobber.frame_stores.push_back(*instruction.access);
    }
  clobber.registers.erase(convention.stack_pointer);  // Code that comes back has put it back.
  return clobber;
}

Evaluator::Evaluator(const isa::Convention& convention)
    : convention_(convention), registers_(unknown_registers) {}

Evaluator::Evaluator(const isa::Convention& convention, const RegisterState& state) : Evaluator(convention) {
  for (std::size_t reg = 0; reg < state.registers.size(); ++reg) registers_[reg] = {state.registers[reg], 0};
  stack_ = state.stack;
  stack_address_ = registers_[convention.stack_pointer].number;
}

Value Evaluator::address_of(const isa::Access& access) const {
  Value address = known(access.displacement);
  if (access.thread_local_segment) address = address + thread_pointer;
  if (access.base < isa::register_count) address = address + registers_[access.base];
  if (access.index < isa::register_count)
    address = address + cut(registers_[access.index], access.index_bits, access.index_sign_extends) *
                            known(access.scale);
  return address;
}

Value Evaluator::load(Value address, unsigned size_bytes) const { return read(address, size_bytes).value; }

Value Evaluator::difference_compared_by(const isa::Instruction& instruction) const {
  const isa::Comparison& comparison = *instruction.comparison;
  const auto& access = instruction.access;
  const Operand loaded = access ? read(address_of(*access), access->size_bytes) : Operand{};
  const Value right = read(comparison.right, loaded).value + known(comparison.constant);
  return cut(read(comparison.left, loaded).value - right, comparison.bits, true);
}

void Evaluator::run(const isa::Instruction& instruction) {
  run(instruction, instruction.access ? address_of(*instruction.access) : Value{}, false);
}

void Evaluator::run(const isa::Instruction& instruction, Value at, bool moves) {
  if (instruction.is_call()) {
    convention_.clobbered_by(instruction).for_each([&](isa::Register reg) { write(reg, {fresh_value()}); });
    return;
  }
  const auto& access = instruction.access;
  Operand loaded;
  if (access && access->loads)
    loaded = moves ? Operand{unknown_value(fold(0, at)), true} : read(at, access->size_bytes);

  const auto assignments = instruction.assignments();
  std::array<Operand, std::tuple_size_v<decltype(instruction.assignment_slots)>> results;
  for (std::size_t i = 0; i < assignments.size(); ++i) results[i] = result_of(assignments[i], loaded);

  Operand stored = opaque_result_of(instruction, loaded);
  Operand next = stored;
  instruction.writes.for_each([&](isa::Register reg) {
    write(reg, next);
    next.value.unknown *= 0xbf58476d1ce4e5b9;
  });
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    if (assignments[i].destination == isa::no_register)
      stored = results[i];
    else
      write(assignments[i].destination, results[i]);
  }
  if (access && access->stores && !moves) write(at, access->size_bytes, stored);
}

void Evaluator::forget(const Clobber& clobber) {
  for (const isa::Access& store : clobber.frame_stores)
    if (!clobber.registers.contains(store.base)) write(address_of(store), store.size_bytes, {fresh_value()});
  clobber.registers.for_each([&](isa::Register reg) { write(reg, {fresh_value()}); });
}

Evaluator::Operand Evaluator::read(const isa::Term& term, Operand loaded) const {
  if (term.factor == 0 || (!term.from_memory && term.reg >= isa::register_count)) return {};
  const Operand source = term.from_memory ? loaded : read(term.reg);
  return {cut(source.value, term.bits, term.sign_extends) * known(term.factor), source.is_data};
}

Evaluator::Operand Evaluator::read(Value address, unsigned size_bytes) const {
  if (!cells_.empty()) {
    const Cell& cell = cells_[place_of(address)];
    if (cell.size_bytes >= size_bytes && cell.size_bytes != 0)
      return {cut(cell.content.value, 8 * size_bytes, false), cell.content.is_data};
    if (cell.size_bytes != 0) return {unknown_value(fold(1, cell.content.value)), cell.content.is_data};
  }
  const std::uint64_t offset = address.number - stack_address_;
  if (!address.is_known() || size_bytes > word_bytes || offset >= stack_.size() ||
      size_bytes > stack_.size() - offset)
    return {unknown_value(fold(0, address))};
  std::uint64_t number = 0;
  std::memcpy(&number, &stack_[offset], size_bytes);
  return {{number, 0}};
}

Evaluator::Operand Evaluator::result_of(const isa::Assignment& assignment, Operand loaded) const {
  const Operand left = read(assignment.left, loaded);
  const Operand right = read(assignment.right, loaded);
  const Value constant = known(assignment.constant);
  Value value;
  switch (assignment.form) {
    case isa::Assignment::Form::sum: value = left.value + right.value + constant; break;
    case isa::Assignment::Form::product: value = left.value * right.value + constant; break;
    case isa::Assignment::Form::mask:
      value = left.value.is_known() ? Value{left.value.number & constant.number, 0}
                                    : unknown_value(fold(constant.number, left.value));
      break;
  }
  return {cut(value, assignment.bits, assignment.sign_extends), left.is_data || right.is_data};
}

Evaluator::Operand Evaluator::opaque_result_of(const isa::Instruction& instruction, Operand loaded) const {
  const auto& access = instruction.access;
  isa::RegisterSet sources = instruction.reads;
  if (access) {
    sources.erase(access->base);
    sources.erase(access->index);
  }
  unsigned inputs = access && access->loads ? 1 : 0;
  Value last = loaded.value;
  std::uint64_t seed = fold(instruction.address.value, last);
  sources.for_each([&](isa::Register reg) {
    last = registers_[reg];
    seed = fold(seed, last);
    ++inputs;
  });
  // Compilers park general registers in vector ones.
  const bool copies = inputs == 1 && instruction.operation == isa::Operation::move && !instruction.packed &&
                      instruction.width_bits >= 32 && (!access || access->size_bytes <= word_bytes);
  return {copies ? cut(last, instruction.width_bits, false) : unknown_value(seed),
          loaded.is_data || sources.intersects(data_)};
}

void Evaluator::write(isa::Register reg, Operand operand) {
  registers_[reg] = operand.value;
  if (operand.is_data)
    data_.insert(reg);
  else
    data_.erase(reg);
}

void Evaluator::write(Value address, unsigned size_bytes, Operand operand) {
  for (unsigned offset = 0; offset < size_bytes; offset += word_bytes) {
    const auto size = static_cast<std::uint16_t>(std::min(word_bytes, size_bytes - offset));
    fill_cell({address + known(offset), operand, size});
    operand.value = unknown_value(fold(offset, operand.value));
  }
}

void Evaluator::fill_cell(const Cell& cell) {
  if (2 * (used_cells_ + 1) > cells_.size()) {
    const auto old = std::exchange(cells_, std::vector<Cell>(std::max<std::size_t>(16, 4 * cells_.size())));
    for (const Cell& kept : old)
      if (kept.size_bytes != 0) cells_[place_of(kept.address)] = kept;
  }
  Cell& place = cells_[place_of(cell.address)];
  if (place.size_bytes == 0) ++used_cells_;
  place = cell;
}

std::size_t Evaluator::place_of(Value address) const {
  const std::size_t mask = cells_.size() - 1;
  std::size_t place = ((address.unknown + address.number) * 0x9e3779b97f4a7c15 >> 32) & mask;
  while (cells_[place].size_bytes != 0 && cells_[place].address != address) place = (place + 1) & mask;
  return place;
}

}  // namespace loopglass::flow
