#pragma once

#include <optional>
#include <vector>

#include "code/flow/paths.h"

namespace loopglass::observed {

/// A general register, or a slot of the frame.
struct Variable {
  isa::Register reg = isa::no_register;
  isa::Access slot;

  flow::Value value(const flow::Evaluator& evaluator) const {
    return reg != isa::no_register ? evaluator.value_of(reg)
                                   : evaluator.load(evaluator.address_of(slot), slot.size_bytes);
  }
};

/// What a variable held when the loop was entered, in terms of variables that the loop does not change.
struct StartValue {
  struct Term {
    Variable invariant;
    std::int64_t factor = 0;
  };

  Variable variable;
  std::vector<Term> terms;
  std::uint64_t constant = 0;

  flow::Value value(const flow::Evaluator& evaluator) const;
};

/// The variables that a loop changes whose start can be told from inside it, if it was entered by `approach`.
std::vector<StartValue> find_start_values(flow::Route approach, const flow::Clobber& loop,
                                          const isa::Convention& convention);

}  // namespace loopglass::observed
