#pragma once

#include <set>
#include <span>

#include "code/flow/inductions.h"

namespace loopglass::dataflow {

/// What one iteration hands to the next, beside its counters and pointers.
enum class Carried : std::uint8_t {
  nothing,
  integer_reduction,   // A sum, product, minimum or maximum that may be taken in any order.
  floating_reduction,  // The same, but another order rounds differently.
  recurrence,          // Each iteration needs the result of an earlier one.
};

/// Where a loop's values come from.
struct Dependences {
  Carried carried = Carried::nothing;         // The worst of any path.
  std::set<LinkAddress> invariant_divisions;  // By a divisor that the loop does not change.
  double data_branches = 0;                   // An iteration, that depend on loaded data.
};

/// Follows the values of a path that repeats, and adds what it finds to `found`.
void add_dependences(flow::Route path, std::span<const flow::AccessMotion> motions,
                     const isa::Convention& convention, double weight, Dependences& found);

}  // namespace loopglass::dataflow
