#pragma once

#include <string_view>

#include "code/isa/instruction.h"

namespace loopglass::isa::x86 {

/// How a SIMD instruction's width follows from its operands.
enum class Shape : std::uint8_t {
  packed,         // The widest register.
  scalar,         // One element.
  scalar_if_128,  // Moves one element in an xmm register, but is an ordinary shuffle in a wider one.
  half,           // 64 bits of several elements.
  half_if_128,
  lane,        // The narrowest operand.
  conversion,  // The bits read if it widens.
  scalar_conversion,
};

/// What a general-purpose instruction computes, where an Assignment or a Comparison can say it.
enum class Effect : std::uint8_t {
  none,
  copy,
  zero_extend,
  sign_extend,
  extend_accumulator,
  add,
  subtract,
  increment,
  decrement,
  negate,
  invert,
  shift_left,
  multiply,
  mask,
  address,
  exchange,
  push,
  pop,
  leave,
  compare,
  test,
};

/// Which source is the addend or the divisor, counted among the visible operands without the mask.
enum class KeySource : std::uint8_t { none, first, second, last };

/// What follows from an instruction's name alone.
struct Traits {
  Operation operation = Operation::other;
  Domain domain = Domain::general;
  Control control = Control::next;  // Direct, if it is a jump or a call.
  Condition condition = Condition::none;
  Shape shape = Shape::packed;
  Effect effect = Effect::none;
  KeySource key_source = KeySource::none;
  std::uint8_t element_bits = 0;  // 0 where only the operands tell.
  std::uint8_t index_bits = 64;   // Of a gather's or scatter's indices.
  std::int8_t x87_push = 0;
  bool zeroes_with_equal_sources = false;
  bool ignores_equal_sources = false;  // The result does not depend on them.
  bool masks_by_vector = false;
  bool clears_rest_of_register = false;  // A move of one element from anywhere but a vector register.
};

enum class Unit : std::uint8_t { general, simd, x87, mask };

/// `name` is Zydis's, in lower case. The unit tells `movsd` on strings from `movsd` on doubles.
Traits traits_of(std::string_view name, Unit unit);

}  // namespace loopglass::isa::x86
