#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "code/flow/inductions.h"

namespace loopglass::dataflow {

/// What one iteration hands to the next, beside its counters and pointers.
enum class Carried : std::uint8_t {
  nothing,
  integer_reduction,   // A sum, product, minimum or maximum that may be taken in any order.
  floating_reduction,  // The same, but another order rounds differently.
  recurrence,          // Each iteration needs the result of an earlier one.
};

/// A loop-carried dependence: a value that one iteration leaves for a later one, in a register or in memory.
struct CarriedValue {
  LinkAddress producer;
  Carried kind = Carried::nothing;  // Nothing for an induction variable.
  bool is_read_on_the_way = false;  // Its running value is stored, makes an address or decides a branch.
};

/// Where a loop's values come from.
struct Dependences {
  Carried carried = Carried::nothing;         // The worst of any path.
  std::vector<CarriedValue> values;           // Of the path that weighs most.
  std::set<LinkAddress> invariant_divisions;  // By a divisor that the loop does not change.
  double data_branches = 0;                   // An iteration, that depend on loaded data.
};

/// Follows the values of a path that repeats.
Dependences find_dependences(flow::Route path, std::span<const flow::AffineAccess> motions,
                             const isa::Convention& convention);

/// Adds a path that runs in the share `weight` of the iterations. The first to be added is the main path.
void add_path(const Dependences& path, double weight, std::optional<Dependences>& all);

/// What a chain of instructions carries from one iteration to the next.
enum class ChainKind : std::uint8_t {
  none,
  counter,     // An index or a pointer that is stepped.
  reduction,   // A sum, product, minimum or maximum that nothing else in the loop reads: it can be split.
  recurrence,  // Each iteration needs the result of the one before.
};

ChainKind kind_of_chain(std::span<const LinkAddress> chain, const Dependences& dependences);

}  // namespace loopglass::dataflow
