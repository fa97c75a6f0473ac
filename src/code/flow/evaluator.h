#pragma once

#include <array>
#include <span>
#include <vector>

#include "code/flow/graph.h"
#include "code/flow/values.h"
#include "code/isa/decoder.h"
#include "support/register_state.h"

namespace loopglass::flow {

/// What code that a path steps over, such as a nested loop, may change.
struct Clobber {
  isa::RegisterSet registers;
  std::vector<isa::Access> frame_stores;
};

Clobber clobber_of(const Graph& graph, std::span<const BlockId> blocks, const isa::Convention& convention);

/// Whether it addresses a fixed place from the stack pointer or the frame pointer.
bool is_frame_slot(const isa::Access& access, const isa::Convention& convention);

/// Runs instructions on values that may be partly unknown, taking no branch. Addresses that are not
/// provably equal are taken not to overlap.
class Evaluator {
 public:
  /// Every register and all of memory start unknown.
  explicit Evaluator(const isa::Convention& convention);
  /// The general registers and the top of the stack start as in `state`, which must outlive this.
  Evaluator(const isa::Convention& convention, const RegisterState& state);

  /// `at` is address_of() its access. `moves` says that this differs from one iteration to the next, which
  /// makes what it loads the loop's data.
  void run(const isa::Instruction& instruction, Value at, bool moves);
  void run(const isa::Instruction& instruction);
  void forget(const Clobber& clobber);

  Value value_of(isa::Register reg) const { return registers_[reg]; }
  Value address_of(const isa::Access& access) const;
  Value load(Value address, unsigned size_bytes) const;
  /// The left side of its comparison less the right side, just before it runs.
  Value difference_compared_by(const isa::Instruction& instruction) const;
  /// Whether the register's value comes from the loop's data.
  bool holds_data(isa::Register reg) const { return data_.contains(reg); }

 private:
  struct Operand {
    Value value;
    bool is_data = false;
  };
  struct Cell {
    Value address;
    Operand content;
    std::uint16_t size_bytes = 0;  // 0: the cell is free.
  };

  Operand read(isa::Register reg) const { return {registers_[reg], data_.contains(reg)}; }
  Operand read(const isa::Term& term, Operand loaded) const;
  Operand read(Value address, unsigned size_bytes) const;
  Operand result_of(const isa::Assignment& assignment, Operand loaded) const;
  Operand opaque_result_of(const isa::Instruction& instruction, Operand loaded) const;
  void write(isa::Register reg, Operand operand);
  void write(Value address, unsigned size_bytes, Operand operand);
  void fill_cell(const Cell& cell);
  std::size_t place_of(Value address) const;
  Value fresh_value() { return unknown_value(++fresh_values_); }

  const isa::Convention& convention_;
  std::array<Value, isa::register_count> registers_;
  isa::RegisterSet data_;
  std::vector<Cell> cells_;  // What was stored: a hash table with open addressing, at most half full.
  std::size_t used_cells_ = 0;
  std::span<const std::uint8_t> stack_;
  std::uint64_t stack_address_ = 0;
  std::uint64_t fresh_values_ = isa::register_count;
};

}  // namespace loopglass::flow
