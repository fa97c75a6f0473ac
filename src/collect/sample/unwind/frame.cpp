#include "collect/sample/unwind/frame.h"

#include "support/error.h"

namespace loopglass::sample {
namespace {

using Kind = ValueRule::Kind;
using std::uint64_t;

// The operations that compilers and linkers put in unwind tables: for PLT stubs, signal frames, stacks
// that are aligned for vectors, and frames that hold SVE registers.
enum Operation : std::uint8_t {
  deref = 0x06,
  const1u = 0x08,
  const1s = 0x09,
  const2u = 0x0a,
  const2s = 0x0b,
  const4u = 0x0c,
  const4s = 0x0d,
  constu = 0x10,
  consts = 0x11,
  drop = 0x13,
  bit_and = 0x1a,
  minus = 0x1c,
  mul = 0x1e,
  plus = 0x22,
  plus_uconst = 0x23,
  shl = 0x24,
  ge = 0x2a,
  lit0 = 0x30,
  breg0 = 0x70,
  bregx = 0x92,
};

/// AArch64's VG, which is no register but the vector length.
constexpr uint64_t vector_granules_register = 46;

std::optional<uint64_t> register_plus_offset(uint64_t number, ByteReader& in, const Frame& frame) {
  const std::int64_t offset = in.sleb128();
  if (number < frame.registers.size()) return frame.registers[number] + offset;
  if (number == vector_granules_register && frame.vector_granules != 0) return frame.vector_granules + offset;
  return std::nullopt;
}

std::optional<uint64_t> combine(std::uint8_t operation, uint64_t left, uint64_t right) {
  switch (operation) {
    case drop: return left;
    case bit_and: return left & right;
    case minus: return left - right;
    case mul: return left * right;
    case plus: return left + right;
    case shl: return left << (right % 64);
    case ge: return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0;
    default: return std::nullopt;
  }
}

/// The value that one operation pushes, after it has popped its operands.
std::optional<uint64_t> operate(ByteReader& in, std::vector<uint64_t>& values, const Frame& frame,
                                const StackCopy& stack) {
  const auto pop = [&] {
    if (values.empty()) in.reject("it takes more values than it has");
    const uint64_t top = values.back();
    values.pop_back();
    return top;
  };
  const auto operation = in.read<std::uint8_t>();
  if (operation >= lit0 && operation < lit0 + 32) return operation - lit0;
  if (operation >= breg0 && operation < breg0 + 32) return register_plus_offset(operation - breg0, in, frame);
  switch (operation) {
    case const1u: return in.read<std::uint8_t>();
    case const1s: return in.read<std::int8_t>();
    case bregx: return register_plus_offset(in.uleb128(), in, frame);
    case const2u: return in.read<std::uint16_t>();
    case const2s: return in.read<std::int16_t>();
    case const4u: return in.read<std::uint32_t>();
    case const4s: return in.read<std::int32_t>();
    case constu: return in.uleb128();
    case consts: return in.sleb128();
    case deref: return stack.word_at(pop());
    case plus_uconst: return pop() + in.uleb128();
    default: {
      const uint64_t right = pop();
      return combine(operation, pop(), right);
    }
  }
}

std::optional<uint64_t> evaluate(Bytes expression, uint64_t cfa, const Frame& frame, const StackCopy& stack) {
  std::vector<uint64_t> values = {cfa};
  try {
    for (ByteReader in(expression, "an unwind expression"); !in.at_end();) {
      const auto value = operate(in, values, frame, stack);
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return values.back();
}

std::optional<uint64_t> value_of(const ValueRule& rule, uint64_t cfa, const Frame& frame,
                                 const StackCopy& stack) {
  switch (rule.kind) {
    case Kind::saved_at_cfa: return stack.word_at(cfa + rule.offset);
    case Kind::cfa: return cfa + rule.offset;
    case Kind::in_register:
      if (rule.source_register >= frame.registers.size()) return std::nullopt;
      return frame.registers[rule.source_register] + rule.offset;
    case Kind::expression: return evaluate(rule.expression, cfa, frame, stack);
    case Kind::saved_at_expression: {
      const auto address = evaluate(rule.expression, cfa, frame, stack);
      return address ? stack.word_at(*address) : std::nullopt;
    }
    default: return 0;
  }
}

}  // namespace

std::optional<Frame> caller_of(const Frame& frame, const FrameRule& rule, const StackCopy& stack,
                               unsigned stack_register) {
  const auto cfa = value_of(rule.cfa, 0, frame, stack);
  if (!cfa) return std::nullopt;
  Frame caller = frame;
  caller.registers[stack_register] = *cfa;
  for (const auto& [number, saved] : rule.saved) {
    // In an epilogue the table still names slots that were popped and lie below the copy: the register
    // already holds the caller's value.
    if (const auto value = value_of(saved, *cfa, frame, stack)) {
      caller.registers[number] = *value;
    } else if (number == rule.return_register) {
      return std::nullopt;
    }
  }
  caller.address = {caller.registers[rule.return_register]};
  return caller;
}

}  // namespace loopglass::sample
