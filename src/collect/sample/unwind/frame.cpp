#include "collect/sample/unwind/frame.h"

#include "support/error.h"

namespace loopglass::sample {
namespace {

using Kind = ValueRule::Kind;
using std::uint64_t;

// The operations that compilers and linkers put in unwind tables: for PLT stubs, signal frames and stacks
// that are aligned for vectors.
enum Operation : std::uint8_t {
  deref = 0x06,
  const1u = 0x08,
  const1s = 0x09,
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
};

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
std::optional<uint64_t> operate(ByteReader& in, std::vector<uint64_t>& values, const Registers& registers,
                                const StackCopy& stack) {
  const auto pop = [&] {
    if (values.empty()) in.reject("it takes more values than it has");
    const uint64_t top = values.back();
    values.pop_back();
    return top;
  };
  const auto operation = in.read<std::uint8_t>();
  if (operation >= lit0 && operation < lit0 + 32) return operation - lit0;
  if (operation >= breg0 && operation < breg0 + 32) return registers[operation - breg0] + in.sleb128();
  switch (operation) {
    case const1u: return in.read<std::uint8_t>();
    case const1s: return in.read<std::int8_t>();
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

std::optional<uint64_t> evaluate(Bytes expression, uint64_t cfa, const Registers& registers,
                                 const StackCopy& stack) {
  std::vector<uint64_t> values = {cfa};
  try {
    for (ByteReader in(expression, "an unwind expression"); !in.at_end();) {
      const auto value = operate(in, values, registers, stack);
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return values.back();
}

std::optional<uint64_t> value_of(const ValueRule& rule, uint64_t cfa, const Registers& registers,
                                 const StackCopy& stack) {
  switch (rule.kind) {
    case Kind::saved_at_cfa: return stack.word_at(cfa + rule.offset);
    case Kind::cfa: return cfa + rule.offset;
    case Kind::in_register:
      if (rule.source_register >= registers.size()) return std::nullopt;
      return registers[rule.source_register] + rule.offset;
    case Kind::expression: return evaluate(rule.expression, cfa, registers, stack);
    case Kind::saved_at_expression: {
      const auto address = evaluate(rule.expression, cfa, registers, stack);
      return address ? stack.word_at(*address) : std::nullopt;
    }
    default: return 0;
  }
}

}  // namespace

std::optional<Frame> caller_of(const Frame& frame, const FrameRule& rule, const StackCopy& stack,
                               unsigned stack_register) {
  const auto cfa = value_of(rule.cfa, 0, frame.registers, stack);
  if (!cfa) return std::nullopt;
  Frame caller = frame;
  caller.registers[stack_register] = *cfa;
  for (const auto& [number, saved] : rule.saved) {
    // In an epilogue the table still names slots that were popped and lie below the copy: the register
    // already holds the caller's value.
    if (const auto value = value_of(saved, *cfa, frame.registers, stack)) {
      caller.registers[number] = *value;
    } else if (number == rule.return_register) {
      return std::nullopt;
    }
  }
  caller.address = {caller.registers[rule.return_register]};
  return caller;
}

}  // namespace loopglass::sample
