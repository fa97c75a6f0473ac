#include "collect/sample/unwind/frame_rule.h"

#include <array>

namespace loopglass::sample {
namespace {

using Kind = ValueRule::Kind;
using std::uint64_t;

enum Opcode : std::uint8_t {
  nop = 0x00,
  advance_loc1 = 0x02,
  advance_loc2 = 0x03,
  advance_loc4 = 0x04,
  offset_extended = 0x05,
  restore_extended = 0x06,
  undefined = 0x07,
  same_value = 0x08,
  in_register = 0x09,
  remember_state = 0x0a,
  restore_state = 0x0b,
  def_cfa = 0x0c,
  def_cfa_register = 0x0d,
  def_cfa_offset = 0x0e,
  def_cfa_expression = 0x0f,
  expression = 0x10,
  offset_extended_sf = 0x11,
  def_cfa_sf = 0x12,
  def_cfa_offset_sf = 0x13,
  val_offset = 0x14,
  val_offset_sf = 0x15,
  val_expression = 0x16,
  negate_ra_state = 0x2d,  // The unwinder strips a pointer's signature whether or not it has one.
  args_size = 0x2e,
  // These three carry an operand in their low six bits.
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0,
};

constexpr std::size_t general_registers = 32;
constexpr std::size_t max_remembered_rows = 64;

struct Row {
  ValueRule cfa{Kind::undefined};
  std::array<ValueRule, general_registers> registers;
};

class Interpreter {
 public:
  Interpreter(const eh_frame::CommonEntry& common, const eh_frame::FunctionEntry& function,
              LinkAddress target)
      : common_(common), target_(target), at_(function.range.begin) {
    run(common.instructions);
    initial_ = row_;
    run(function.instructions);
  }

  const Row& row() const { return row_; }

 private:
  void run(Bytes instructions) {
    in_ = ByteReader(instructions, "an unwind table");
    while (!in_.at_end() && at_ <= target_) {
      const auto opcode = in_.read<std::uint8_t>();
      const std::uint8_t operand = opcode & 0x3f;
      switch (opcode & 0xc0) {
        case advance_loc: advance(operand); break;
        case offset: set(operand, {Kind::saved_at_cfa, 0, scaled(in_.uleb128())}); break;
        case restore: reset(operand); break;
        default: run_extended(opcode);
      }
    }
  }

  void run_extended(std::uint8_t opcode) {
    switch (opcode) {
      case nop:
      case negate_ra_state: break;
      case args_size: in_.uleb128(); break;
      case advance_loc1: advance(in_.read<std::uint8_t>()); break;
      case advance_loc2: advance(in_.read<std::uint16_t>()); break;
      case advance_loc4: advance(in_.read<std::uint32_t>()); break;
      case restore_extended: reset(in_.uleb128()); break;
      case def_cfa: row_.cfa = {Kind::in_register, in_.uleb128(), in_.uleb128()}; break;
      case def_cfa_sf: row_.cfa = {Kind::in_register, in_.uleb128(), scaled(in_.sleb128())}; break;
      case def_cfa_register: row_.cfa = {Kind::in_register, in_.uleb128(), row_.cfa.offset}; break;
      case def_cfa_offset: row_.cfa.offset = in_.uleb128(); break;
      case def_cfa_offset_sf: row_.cfa.offset = scaled(in_.sleb128()); break;
      case def_cfa_expression: row_.cfa = read_expression(Kind::expression); break;
      case remember_state:
        if (remembered_.size() == max_remembered_rows) in_.reject("its states nest too deeply");
        remembered_.push_back(row_);
        break;
      case restore_state:
        if (remembered_.empty()) in_.reject("it restores a state that it never saved");
        row_ = std::move(remembered_.back());
        remembered_.pop_back();
        break;
      default: {
        const uint64_t number = in_.uleb128();
        set(number, read_register_rule(opcode));
      }
    }
  }

  ValueRule read_register_rule(std::uint8_t opcode) {
    switch (opcode) {
      case undefined: return {Kind::undefined};
      case same_value: return {Kind::unchanged};
      case in_register: return {Kind::in_register, in_.uleb128()};
      case offset_extended: return {Kind::saved_at_cfa, 0, scaled(in_.uleb128())};
      case offset_extended_sf: return {Kind::saved_at_cfa, 0, scaled(in_.sleb128())};
      case val_offset: return {Kind::cfa, 0, scaled(in_.uleb128())};
      case val_offset_sf: return {Kind::cfa, 0, scaled(in_.sleb128())};
      case expression: return read_expression(Kind::saved_at_expression);
      case val_expression: return read_expression(Kind::expression);
      default: in_.reject("it has an unknown instruction");
    }
  }

  ValueRule read_expression(Kind kind) {
    const Bytes bytes = in_.take(in_.uleb128());
    return {kind, 0, 0, {bytes.begin(), bytes.end()}};
  }

  uint64_t scaled(uint64_t factor) const { return factor * static_cast<uint64_t>(common_.data_alignment); }
  void advance(uint64_t delta) { at_ = at_ + delta * common_.code_alignment; }
  void set(uint64_t number, ValueRule rule) {
    if (number < general_registers) row_.registers[number] = std::move(rule);
  }
  void reset(uint64_t number) {
    if (number < general_registers) row_.registers[number] = initial_.registers[number];
  }

  const eh_frame::CommonEntry& common_;
  LinkAddress target_;
  LinkAddress at_;
  ByteReader in_{{}, ""};
  Row row_;
  Row initial_;
  std::vector<Row> remembered_;
};

}  // namespace

FrameRule frame_rule_at(const eh_frame::CommonEntry& common, const eh_frame::FunctionEntry& function,
                        LinkAddress address) {
  const Interpreter interpreter(common, function, address);
  FrameRule rule{.cfa = interpreter.row().cfa,
                 .return_register = static_cast<std::uint8_t>(common.return_register % general_registers),
                 .is_signal_frame = common.is_signal_frame};
  for (std::size_t number = 0; number < general_registers; ++number) {
    const ValueRule& saved = interpreter.row().registers[number];
    if (saved.kind != Kind::unchanged) rule.saved.push_back({static_cast<std::uint8_t>(number), saved});
  }
  return rule;
}

}  // namespace loopglass::sample
