#pragma once

#include <map>
#include <string>

#include "collect/count/counter_memory.h"
#include "collect/count/plan.h"
#include "experiment/counts.h"

namespace loopglass::count {

/// The counts of each of the plan's functions, in its order, or the reason why they would not be exact. The
/// functions of a module that was never loaded have counts of zero.
experiment::Counts solve_counts(const Plan& plan, const CounterDump& dump);

/// The planned modules that no process patched, by key, each with what is known of the cause.
std::map<std::string, std::string> find_unpatched_modules(const Plan& plan, const CounterDump& dump);

/// How many counter updates the program made, leaving out those around induction-counted loops.
std::uint64_t counter_updates(const Plan& plan, const CounterDump& dump);

/// Replaces the counts by a reason, unless they have one.
void withhold(experiment::FunctionCounts& function, const std::string& reason);

}  // namespace loopglass::count
