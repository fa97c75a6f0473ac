#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "code/isa/registers.h"
#include "support/address.h"
#include "support/bytes.h"

namespace loopglass::isa {

enum class Control : std::uint8_t { next, jump, branch, call, indirect_jump, indirect_call, ret, trap };

/// When a branch is taken, or a conditional move made.
enum class Condition : std::uint8_t {
  none,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  below,
  below_equal,
  above,
  above_equal,
  other
};

enum class Operation : std::uint8_t {
  unknown,  // Only its length and control flow are known.
  nop,
  move,
  zeroing,
  add,
  multiply,
  fused_multiply_add,
  divide,
  square_root,
  reciprocal,
  min_max,
  compare,
  select,
  convert,
  logic,
  shift,
  shuffle,
  broadcast,
  gather,
  scatter,
  address,
  stack,
  prefetch,
  control,
  atomic,
  other
};

/// The kind of data worked on. Moves, shuffles and logic count as floating when their mnemonic says so.
enum class Domain : std::uint8_t { general, floating, vector_integer, mask };

/// Whether it counts in the vectorization figures.
enum class Candidacy : std::uint8_t {
  never,
  unless_bookkeeping,  // General-purpose: not if it closes the loop or makes an address.
  always,
};

/// The least that a CPU must have to run it.
enum class Extension : std::uint8_t { base, x87, sse4, avx, fma, avx2, avx512, amx, apx, sve, sve2 };

/// An explicit memory operand, at base + index * scale + displacement. The registers are read before the
/// instruction changes them. An address relative to the program counter has no base: it is a LinkAddress.
struct Access {
  std::int64_t displacement = 0;
  Register base = no_register;
  Register index = no_register;  // A vector register in a gather or scatter.
  std::uint8_t scale = 1;
  std::uint8_t index_bits = 64;  // 32 where the index is extended from a word.
  bool index_sign_extends = false;
  std::uint16_t size_bytes = 0;  // Of all lanes.
  bool loads = false;
  bool stores = false;
  bool thread_local_segment = false;
};

/// A scaled register, or the value that the instruction loads.
struct Term {
  std::int64_t factor = 0;  // 0: the term is absent.
  Register reg = no_register;
  bool from_memory = false;
  std::uint8_t bits = 64;  // The value is cut to this width and extended before it is scaled.
  bool sign_extends = false;
};

/// What an instruction does to a general register or to its memory operand, where that is simple.
/// A register that is written with no Assignment takes an unknown value.
struct Assignment {
  enum class Form : std::uint8_t {
    sum,      // left + right + constant
    product,  // left * right + constant
    mask,     // left & constant
  };
  std::int64_t constant = 0;
  Term left;
  Term right;
  Register destination = no_register;  // no_register: the memory operand.
  Form form = Form::sum;
  std::uint8_t bits = 64;  // The result is cut to this width, then extended.
  bool sign_extends = false;
};

/// An integer comparison of `left` with `right + constant`, on the values from before the instruction.
/// An addition that sets flags compares with the negated addend, which does not hold for unsigned conditions.
struct Comparison {
  Term left;
  Term right;
  std::int64_t constant = 0;
  std::uint8_t bits = 64;
};

/// One instruction of any architecture. It points into the bytes that it was decoded from.
struct Instruction {
  LinkAddress address;
  Bytes bytes;
  LinkAddress target;  // Of a direct jump, branch or call.
  RegisterSet reads;   // With those of addresses; without the sources of a zeroing idiom.
  RegisterSet writes;
  std::optional<Access> access;
  std::optional<Comparison> comparison;
  std::array<Assignment, 3> assignment_slots;
  std::uint8_t assignment_count = 0;
  std::uint32_t form = 0;  // Equal for instructions that cost the same: opcode, operand kinds and widths.
  Control control = Control::next;
  Condition condition = Condition::none;
  Operation operation = Operation::unknown;
  Domain domain = Domain::general;
  Candidacy candidacy = Candidacy::never;
  Extension extension = Extension::base;
  bool packed = false;
  bool masked = false;
  bool writes_include_callee = false;  // Of a call: it changes no other register.
  std::uint8_t element_bits = 0;
  std::uint16_t width_bits = 0;  // What counts towards vector length use.
  std::uint16_t flops = 0;
  Register target_register = no_register;  // Of an indirect jump or call; none if it goes through `access`.
  Register key_source = no_register;  // The divisor, or a fused multiply-add's addend; none if in memory.
  // Net pushes on the x87 stack. Reads are named before the stack moves; writes after a push, before a pop.
  std::int8_t x87_push = 0;

  LinkAddress end() const { return address + bytes.size(); }
  bool is_call() const { return control == Control::call || control == Control::indirect_call; }
  /// They happen at once: each reads the values from before the instruction.
  std::span<const Assignment> assignments() const { return {assignment_slots.data(), assignment_count}; }
  void add_assignment(const Assignment& assignment) { assignment_slots.at(assignment_count++) = assignment; }
};

}  // namespace loopglass::isa
