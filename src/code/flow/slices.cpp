#include "code/flow/slices.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "code/flow/evaluator.h"

namespace loopglass::flow {
namespace {

constexpr unsigned max_depth = 14;
constexpr std::size_t work_per_definition = 50;
constexpr std::size_t work_per_block = 10;

Expression constant(std::uint64_t value) { return {{.constant = value}}; }

Expression symbol(std::initializer_list<std::uint64_t> identity) {
  std::uint64_t name = 0;
  for (const std::uint64_t part : identity) name = scramble(name ^ part);
  return {{.factor = 1, .symbol = name}};
}

std::uint64_t identity(const Linear& value) {
  return symbol({value.constant, value.factor, value.symbol, value.offset}).symbol;
}

bool is_bare_index(const Linear& value) { return value.factor == 1 && value.constant == 0; }

Expression sum(Expression left, Expression right) {
  if (left.factor != 0 && right.factor != 0) return symbol({identity(left), identity(right)});
  if (left.factor == 0) std::swap(left, right);
  left.constant += right.constant;
  return left;
}

Expression scaled(Expression value, std::uint64_t factor) {
  value.constant *= factor;
  value.factor *= factor;
  return value;
}

/// An immediate that is added to an index makes a new index: `switch` subtracts its first case.
Expression shifted(Expression value, std::uint64_t amount) {
  if (amount == 0) return value;
  if (!is_bare_index(value)) return sum(value, constant(amount));
  value.offset += amount;
  value.max_index = UINT64_MAX;
  return value;
}

/// An index is taken to fit.
Expression narrowed(Expression value, unsigned bits, bool sign_extends) {
  if (value.factor == 0) return constant(cut({value.constant}, bits, sign_extends).number);
  if (bits >= 64 || !is_bare_index(value)) return value;
  value.max_index = std::min(value.max_index, (std::uint64_t{1} << bits) - 1);
  if (value.loaded && value.offset == 0 && bits % 8 == 0 && bits <= value.loaded->size_bytes * 8) {
    value.loaded->size_bytes = bits / 8;
    value.loaded->sign_extends = sign_extends;
  }
  return value;
}

Expression masked(const Expression& value, std::uint64_t mask) {
  if (value.factor == 0) return constant(value.constant & mask);
  if (mask == UINT8_MAX || mask == UINT16_MAX) return narrowed(value, std::popcount(mask), false);
  if (mask == 0) return constant(0);
  // The mask may keep only multiples of an entry's size.
  const int shift = std::countr_zero(mask);
  Expression result = scaled(symbol({identity(value), mask}), std::uint64_t{1} << shift);
  result.max_index = mask >> shift;
  return result;
}

bool is_same_place(const isa::Access& left, const isa::Access& right) {
  return left.base == right.base && left.index == isa::no_register && right.index == isa::no_register &&
         left.displacement == right.displacement;
}

const isa::Assignment* assignment_to(const isa::Instruction& instruction, isa::Register destination) {
  const auto assignments = instruction.assignments();
  const auto found = std::ranges::find(assignments, destination, &isa::Assignment::destination);
  return found == assignments.end() ? nullptr : &*found;
}

}  // namespace

std::optional<std::uint64_t> read_value(const binary::Module& module, std::uint64_t address,
                                        unsigned size_bytes, bool sign_extends) {
  if (size_bytes == sizeof(std::uint64_t)) {
    const std::optional<LinkAddress> pointer = module.pointer_at({address});
    return pointer ? std::optional(pointer->value) : std::nullopt;
  }
  const Bytes bytes = module.bytes_at({address});
  if (size_bytes == 0 || size_bytes > sizeof(std::uint64_t) || bytes.size() < size_bytes) return std::nullopt;
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data(), size_bytes);
  return cut({value}, size_bytes * 8, sign_extends).number;
}

struct Slicer::ProgramPoint {
  std::uint32_t instruction = 0;
  std::optional<std::size_t> step;  // Empty off the path.
};

Expression Slicer::jump_target() {
  const ProgramPoint point{path_.back(), path_.size() - 1};
  const isa::Instruction& jump = instruction_at(point);
  return jump.access ? loaded_by(point) : register_before(jump.target_register, point);
}

std::pair<Expression, std::optional<std::uint64_t>> Slicer::compared_at(std::size_t step) {
  const ProgramPoint point{path_[step], step};
  const isa::Comparison& comparison = *instruction_at(point).comparison;
  const Expression right = narrowed(sum(term_before(comparison.right, point), constant(comparison.constant)),
                                    comparison.bits, false);
  return {term_before(comparison.left, point),
          right.factor == 0 ? std::optional(right.constant) : std::nullopt};
}

const isa::Instruction& Slicer::instruction_at(const ProgramPoint& point) const {
  return graph_.instructions[point.instruction];
}

bool Slicer::spend(std::size_t work) {
  budget_ -= std::min(budget_, work);
  return budget_ > 0;
}

/// Only a call's results count: compilers keep values in any register across a callee that they know.
bool Slicer::writes(const isa::Instruction& instruction, isa::Register reg) const {
  return instruction.writes.contains(reg) || instruction.operation == isa::Operation::unknown ||
         (instruction.is_call() && code_.decoder.convention().results.contains(reg));
}

Expression Slicer::register_before(isa::Register reg, const ProgramPoint& point) {
  if (reg == isa::no_register) return constant(0);
  if (reg == code_.decoder.convention().stack_pointer) return symbol({reg});
  const auto writes_it = [&](const isa::Instruction& earlier) { return writes(earlier, reg); };
  const auto value_of = [&](const ProgramPoint& earlier) { return written_by(reg, earlier); };
  return definition_before(point, writes_it, value_of).value_or(symbol({reg}));
}

Expression Slicer::written_by(isa::Register reg, const ProgramPoint& point) {
  const isa::Assignment* assignment = assignment_to(instruction_at(point), reg);
  return assignment != nullptr ? assigned_by(*assignment, point) : symbol({reg, point.instruction});
}

Expression Slicer::assigned_by(const isa::Assignment& assignment, const ProgramPoint& point) {
  Expression result = symbol({assignment.destination, point.instruction});
  if (depth_ >= max_depth || !spend(work_per_definition)) return result;
  ++depth_;
  const Expression left = term_before(assignment.left, point);
  if (assignment.form == isa::Assignment::Form::sum)
    result = shifted(sum(left, term_before(assignment.right, point)), assignment.constant);
  else if (assignment.form == isa::Assignment::Form::mask)
    result = masked(left, assignment.constant);
  --depth_;
  return narrowed(result, assignment.bits, assignment.sign_extends);
}

Expression Slicer::term_before(const isa::Term& term, const ProgramPoint& point) {
  if (term.factor == 0) return constant(0);
  const Expression value = term.from_memory ? loaded_by(point) : register_before(term.reg, point);
  return scaled(narrowed(value, term.bits, term.sign_extends), term.factor);
}

Expression Slicer::loaded_by(const ProgramPoint& point) {
  const std::optional<isa::Access>& access = instruction_at(point).access;
  if (!access || access->thread_local_segment) return symbol({isa::no_register, point.instruction});
  if (const std::optional<Expression> stored = stored_before(point)) return *stored;
  Expression base = register_before(access->base, point);
  Expression index = register_before(access->index, point);
  // An index that seems constant may only be so until the table's own edges are known.
  if (access->index != isa::no_register && base.factor == 0 && index.factor == 0)
    (access->scale == 1 && base.constant < index.constant ? base : index) = symbol({point.instruction});
  const Expression address = sum(sum(base, scaled(index, access->scale)), constant(access->displacement));
  // A pointer that the module holds leads to a table or to code. Any other variable may change.
  if (address.factor == 0 && access->size_bytes == sizeof(std::uint64_t)) {
    const std::optional<LinkAddress> pointer = code_.module.pointer_at({address.constant});
    if (pointer && pointer->value != 0) return constant(pointer->value);
  }
  Expression result = symbol({identity(address)});
  result.loaded = {address, std::min<unsigned>(access->size_bytes, sizeof(std::uint64_t))};
  return result;
}

/// Unoptimized code passes everything through its stack frame, and optimized code spills a table's address
/// there.
std::optional<Expression> Slicer::stored_before(const ProgramPoint& point) {
  const isa::Access& load = *instruction_at(point).access;
  if (!is_frame_slot(load, code_.decoder.convention())) return std::nullopt;
  const auto changes_slot = [&](const isa::Instruction& earlier) {
    return earlier.writes.contains(load.base) ||
           (earlier.access && earlier.access->stores && is_same_place(*earlier.access, load));
  };
  const auto value_of = [&](const ProgramPoint& earlier) {
    const std::optional<isa::Access>& store = instruction_at(earlier).access;
    const bool fills_slot = store && is_same_place(*store, load) && store->size_bytes >= load.size_bytes;
    return fills_slot
               ? written_by(isa::no_register, earlier)
               : symbol({load.base, earlier.instruction, static_cast<std::uint64_t>(load.displacement)});
  };
  return definition_before(point, changes_slot, value_of);
}

std::optional<Expression> Slicer::definition_before(const ProgramPoint& point, const Defines& defines,
                                                    const ValueOf& value_of) {
  if (!point.step) return constant_before(point.instruction, defines, value_of);
  for (std::size_t step = *point.step; step-- > 0 && spend(1);)
    if (defines(graph_.instructions[path_[step]])) return value_of({path_[step], step});
  return constant_before(path_.front(), defines, value_of);
}

/// Code that nothing is known to reach is passed over: it may be a case of the table that is being sought.
std::optional<Expression> Slicer::constant_before(std::uint32_t instruction, const Defines& defines,
                                                  const ValueOf& value_of) {
  std::optional<Expression> value;
  std::unordered_set<BlockId> seen;
  std::vector<std::pair<BlockId, std::uint32_t>> pending{{graph_.block_of(instruction), instruction}};
  while (!pending.empty()) {
    auto [block, end] = pending.back();
    pending.pop_back();
    const std::uint32_t first = graph_.blocks[block].first;
    if (!spend(end - first + work_per_block)) return std::nullopt;
    while (end > first && !defines(graph_.instructions[end - 1])) --end;
    if (end > first) {
      const Expression written = value_of({end - 1});
      if (written.factor != 0 || (value && value->constant != written.constant)) return std::nullopt;
      value = written;
      continue;
    }
    if (!graph_.roots.empty() && block == graph_.roots.front()) return std::nullopt;
    for (const BlockId earlier : graph_.blocks[block].predecessors)
      if (seen.insert(earlier).second)
        pending.emplace_back(earlier, graph_.blocks[earlier].first + graph_.blocks[earlier].count);
  }
  return value;
}

}  // namespace loopglass::flow
