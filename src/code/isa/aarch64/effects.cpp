// What general-purpose instructions compute, and the aliases that their operands make: mov, cmp, mul, lsl.
#include <bit>

#include "code/isa/aarch64/recipe.h"
#include "code/isa/semantics.h"

namespace loopglass::isa::aarch64 {
namespace {

constexpr std::int64_t all_lanes = 31;

constexpr std::int64_t shifted_left(std::int64_t value, std::int64_t bits) { return value << (bits & 63); }

/// A logical immediate is a run of ones, rotated inside an element that repeats.
std::int64_t logical_immediate(std::int64_t encoded, unsigned register_bits) {
  const unsigned element_code = ((encoded >> 6) & 0x40) | (~encoded & 0x3f);
  const unsigned element_bits = std::bit_floor(element_code | 1);
  const unsigned ones = (encoded & (element_bits - 1)) + 1;
  std::uint64_t pattern = UINT64_MAX >> (64 - ones);
  for (unsigned filled = element_bits; filled < 64; filled *= 2) pattern |= pattern << filled;
  pattern = std::rotr(pattern, static_cast<int>((encoded >> 6) & 0x3f));
  return register_bits == 32 ? static_cast<std::int32_t>(pattern) : static_cast<std::int64_t>(pattern);
}

Term extended(Register reg, std::int64_t factor, std::int64_t bits, bool sign_extends) {
  Term result = term(reg, factor);
  result.bits = bits;
  result.sign_extends = sign_extends && bits < 64;
  return result;
}

class Describer {
 public:
  Describer(const Recipe& recipe, const Operands& operands, Instruction& instruction)
      : recipe_(recipe), operands_(operands), instruction_(instruction) {}

  void describe() {
    switch (recipe_.effect) {
      case Effect::none: return;
      case Effect::add_immediate: return add({}, recipe_.step * shifted_left(immediate(2), immediate(3)));
      case Effect::add_shifted: return add_shifted();
      case Effect::add_extended: return add_extended();
      case Effect::add_lanes:
        if (immediate(2) == all_lanes)
          assign({.constant = recipe_.step * immediate(3), .left = term(reg(1))});
        return;
      case Effect::add_vectors:
        return assign({.constant = recipe_.step * immediate(2), .left = term(reg(1))});
      case Effect::count_lanes:
        if (immediate(1) == all_lanes) assign({.constant = recipe_.step * immediate(2)});
        return;
      case Effect::count_vectors: return assign({.constant = recipe_.step * immediate(1)});
      case Effect::move_wide: return move({.constant = shifted_left(immediate(1), immediate(2))});
      case Effect::move_inverted: return move({.constant = ~shifted_left(immediate(1), immediate(2))});
      case Effect::or_immediate:
        if (reg(1) == no_register) move({.constant = logical_immediate(immediate(2), recipe_.register_bits)});
        return;
      case Effect::or_shifted:
        if (reg(1) == no_register && immediate(3) == 0) move({.left = term(reg(2))});
        return;
      case Effect::and_immediate:
        assign({.constant = logical_immediate(immediate(2), recipe_.register_bits),
                .left = term(reg(1)),
                .form = Assignment::Form::mask});
        [[fallthrough]];
      case Effect::and_shifted:
        if (reg(0) == no_register) instruction_.operation = Operation::compare;
        return;
      case Effect::unsigned_field: return move_field(false);
      case Effect::signed_field: return move_field(true);
      case Effect::multiply_add: return multiply(64, false);
      case Effect::signed_long_multiply_add: return multiply(32, true);
      case Effect::unsigned_long_multiply_add: return multiply(32, false);
      case Effect::address: return set_address(instruction_.address.value + immediate(1));
      case Effect::page_address:
        return set_address((instruction_.address.value & ~0xfffULL) + immediate(1) * 0x1000);
      case Effect::compare_with_zero: return compare(reg(0), {}, 0);
      case Effect::compare_registers: return compare(reg(1), term(reg(2)), 0);
      default: return describe_idiom();
    }
  }

 private:
  Register reg(unsigned index) const { return operands_.reg(index); }
  std::int64_t immediate(unsigned index) const { return operands_.immediate(index); }

  void assign(Assignment value) {
    if (reg(0) == no_register) return;
    value.destination = reg(0);
    if (value.bits > recipe_.register_bits) value.bits = recipe_.register_bits;
    if (value.left.factor == 0 && value.form == Assignment::Form::sum) std::swap(value.left, value.right);
    instruction_.add_assignment(value);
  }

  void move(const Assignment& value) {
    instruction_.operation =
        value.constant == 0 && value.left.factor == 0 ? Operation::zeroing : Operation::move;
    assign(value);
  }

  void set_address(std::uint64_t address) { assign({.constant = static_cast<std::int64_t>(address)}); }

  void compare(Register left, Term right, std::int64_t constant) {
    instruction_.comparison = {
        .left = term(left), .right = right, .constant = constant, .bits = recipe_.register_bits};
  }

  void add(Term addend, std::int64_t amount) {
    assign({.constant = amount, .left = term(reg(1)), .right = addend});
    if (!instruction_.writes.contains(flags_register)) return;
    if (reg(0) == no_register) instruction_.operation = Operation::compare;
    addend.factor = static_cast<std::int64_t>(-static_cast<std::uint64_t>(addend.factor));
    compare(reg(1), addend, -amount);
  }

  void add_shifted() {
    constexpr std::int64_t first_right_shift = 64;
    if (immediate(3) < first_right_shift)
      add(term(reg(2), shifted_left(recipe_.step, immediate(3))), 0);
    else if (reg(0) == no_register)
      instruction_.operation = Operation::compare;
  }

  void add_extended() {
    const std::int64_t extension = immediate(3) >> 3;
    add(extended(reg(2), shifted_left(recipe_.step, immediate(3) & 7), 8 << (extension & 3), extension >= 4),
        0);
  }

  /// Extensions and shifts to the left. The other fields are shifted to the right, which is not a sum.
  void move_field(bool sign_extends) {
    const std::int64_t rotation = immediate(2);
    const std::int64_t bits = immediate(3) + 1;
    const std::int64_t factor = shifted_left(1, recipe_.register_bits - rotation);
    if (rotation == 0)
      move({.left = term(reg(1)), .bits = static_cast<std::uint8_t>(bits), .sign_extends = sign_extends});
    else if (bits == rotation)
      assign({.left = term(reg(1), factor)});
    else if (bits < rotation)
      assign({.left = extended(reg(1), factor, bits, sign_extends)});
  }

  void multiply(unsigned source_bits, bool sign_extends) {
    if (reg(3) != no_register) return;
    instruction_.operation = Operation::multiply;
    assign({.left = extended(reg(1), recipe_.step, source_bits, sign_extends),
            .right = extended(reg(2), 1, source_bits, sign_extends),
            .form = Assignment::Form::product});
  }

  void describe_idiom() {
    const bool has_equal_sources = reg(1) == reg(2);
    if (recipe_.effect == Effect::hint && immediate(0) == 0) instruction_.operation = Operation::nop;
    if (recipe_.effect == Effect::vector_or && has_equal_sources) instruction_.operation = Operation::move;
    if ((recipe_.effect == Effect::vector_immediate && immediate(1) == 0) ||
        (recipe_.effect == Effect::vector_exclusive_or && has_equal_sources)) {
      instruction_.operation = Operation::zeroing;
      instruction_.reads = {};
    }
  }

  const Recipe& recipe_;
  const Operands& operands_;
  Instruction& instruction_;
};

}  // namespace

void apply_effect(const Recipe& recipe, const Operands& operands, Instruction& instruction) {
  Describer(recipe, operands, instruction).describe();
}

}  // namespace loopglass::isa::aarch64
