#pragma once

#include "advice/rules/findings.h"
#include "analysis/model/core_cycles.h"

// What several rules ask about vectorizing a loop.
namespace loopglass::advice {

/// What in the code forbids running its iterations side by side, calls apart. Empty if nothing is seen.
std::optional<Objection> obstacle_to_vectors(const Facts& facts);

bool has_floating_sum(const Facts& facts);
/// Whether about every other iteration, or more, branches on loaded data.
bool branches_on_data(const Facts& facts);
/// Whether a square root stays scalar, with a test after it, so that it can set errno.
bool sets_errno(const Facts& facts);
/// The compiler made a vector version, but its test for overlapping arrays chose this one.
bool lost_overlap_test(const Facts& facts);

/// Vectorized as a compiler would, for this CPU at its full width.
model::Rebuild vectorized_for_this_cpu(const Facts& facts);
/// Vectorized if the compiler, with its present flags, would do so once nothing else were in the way.
model::Rebuild vectorized_by_present_flags(const Facts& facts);

}  // namespace loopglass::advice
