#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "code/flow/evaluator.h"

namespace loopglass::flow {

/// Code that runs just before the instruction at `position` of a path, and is not part of it.
struct SkippedCode {
  std::uint32_t position = 0;
  const Clobber* clobber = nullptr;
};

/// Instructions in the order that they run.
struct Route {
  std::span<const isa::Instruction* const> instructions;
  std::span<const SkippedCode> skipped;  // By position.
};

/// Calls `visit` with each position in [first, last), and `skip` with the clobber of each piece of skipped
/// code on the way.
template <class Skip, class Visit>
void walk(Route route, std::size_t first, std::size_t last, Skip skip, Visit visit) {
  auto next_skipped = std::ranges::lower_bound(route.skipped, first, {}, &SkippedCode::position);
  const auto skip_code_at = [&](std::size_t position) {
    for (; next_skipped != route.skipped.end() && next_skipped->position == position; ++next_skipped)
      skip(*next_skipped->clobber);
  };
  for (std::size_t position = first; position < last; ++position) {
    skip_code_at(position);
    visit(static_cast<std::uint32_t>(position));
  }
  if (last == route.instructions.size()) skip_code_at(last);
}

/// Where one memory operand points as a path repeats: at `address + k * step`, k iterations later.
/// So a load reads what a store wrote k iterations before if `store.address - load.address - k * load.step`
/// is known, and small enough for the two to overlap.
struct AffineAccess {
  std::uint32_t position = 0;  // Of its instruction in the path.
  Value address;
  Value step;
  bool is_indirect =
      false;  // It moves with loaded data, or is a gather or scatter. `step` then means nothing.

  bool is_fixed() const { return !is_indirect && step == Value{}; }
};

/// The motion of each load and store of a path that repeats, in the path's order. It follows registers and
/// stack slots through sums and products.
std::vector<AffineAccess> trace_accesses(Route path, const isa::Convention& convention);

/// Runs one more iteration, and updates `motions`, which is empty before the first.
void trace_iteration(Route path, Evaluator& evaluator, std::vector<AffineAccess>& motions);

/// Runs the instructions of `route` from position `first` up to, and not including, `last`.
void follow(Route route, std::size_t first, std::size_t last, Evaluator& evaluator);
void follow(Route route, Evaluator& evaluator);

}  // namespace loopglass::flow
