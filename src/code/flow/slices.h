#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "code/flow/graph.h"
#include "code/flow/sweep.h"

// Backward slicing: says how an instruction's operands were computed, as far as jump tables need.
namespace loopglass::flow {

/// constant + factor * index, where the index is symbol + offset. The arithmetic wraps.
struct Linear {
  std::uint64_t constant = 0;
  std::uint64_t factor = 0;  // 0: it is the constant.
  std::uint64_t symbol = 0;  // Stands for a value that only a run can tell.
  std::uint64_t offset = 0;
  std::uint64_t max_index = UINT64_MAX;  // From a mask, or the width that it was cut to.
};

/// What a load gave.
struct Loaded {
  Linear address;
  unsigned size_bytes = 0;
  bool sign_extends = false;
};

struct Expression : Linear {
  std::optional<Loaded> loaded;  // Set if the symbol is the result of a load.
};

/// The value at `address`, extended to 64 bits; empty if the module does not hold it.
std::optional<std::uint64_t> read_value(const binary::Module& module, std::uint64_t address,
                                        unsigned size_bytes, bool sign_extends);

/// Evaluates along one path. What the path does not compute is a symbol, unless it is the same constant on
/// every way there. Past its limits of depth and work, the answer is a symbol too.
class Slicer {
 public:
  Slicer(const Code& code, const Graph& graph) : code_(code), graph_(graph) {}

  /// `path` lists instructions in the order that they run. A step is a position in it.
  void follow(std::span<const std::uint32_t> path) { path_ = path; }
  /// Where the indirect jump at the path's end goes.
  Expression jump_target();
  /// The left side of the comparison at `step`, and its right side if that is a constant.
  std::pair<Expression, std::optional<std::uint64_t>> compared_at(std::size_t step);

 private:
  struct ProgramPoint;
  using Defines = std::function<bool(const isa::Instruction&)>;
  using ValueOf = std::function<Expression(const ProgramPoint&)>;

  const isa::Instruction& instruction_at(const ProgramPoint& point) const;
  Expression register_before(isa::Register reg, const ProgramPoint& point);
  Expression written_by(isa::Register reg, const ProgramPoint& point);
  Expression assigned_by(const isa::Assignment& assignment, const ProgramPoint& point);
  Expression term_before(const isa::Term& term, const ProgramPoint& point);
  Expression loaded_by(const ProgramPoint& point);
  std::optional<Expression> stored_before(const ProgramPoint& point);
  std::optional<Expression> definition_before(const ProgramPoint& point, const Defines& defines,
                                              const ValueOf& value_of);
  std::optional<Expression> constant_before(std::uint32_t instruction, const Defines& defines,
                                            const ValueOf& value_of);
  bool writes(const isa::Instruction& instruction, isa::Register reg) const;
  bool spend(std::size_t work);

  const Code& code_;
  const Graph& graph_;
  std::span<const std::uint32_t> path_;
  unsigned depth_ = 0;
  std::size_t budget_ = 20'000'000;  // Instructions that may still be looked at, for the whole function.
};

}  // namespace loopglass::flow
