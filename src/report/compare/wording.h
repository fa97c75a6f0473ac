#pragma once

#include <string>
#include <string_view>

#include "analysis/compare/comparison.h"

// The words that every format of a comparison prints the same way.
namespace loopglass::report::compare {

std::string_view name_of(profile::compare::Kind kind);
std::string_view name_of(profile::compare::Change change);

/// "solver.c:12-18 in sweep", "sweep, outside loops", "MPI library".
std::string title_of(const profile::compare::Piece& piece);

/// "now vectorized, 3.1 times faster"; empty for the first variant.
std::string summary_of(const profile::compare::Outcome& outcome);

/// What to do where noise explains the difference in all the code; else empty.
std::string next_step(const profile::compare::Comparison& comparison);

/// "after: solver.c:12-18 in sweep is 40% slower than in before (1.00 s to 1.40 s)."
std::string describe(const profile::compare::Comparison& comparison,
                     const profile::compare::Regression& regression);

}  // namespace loopglass::report::compare
