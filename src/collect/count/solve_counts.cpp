#include "collect/count/solve_counts.h"

#include <algorithm>
#include <array>

namespace loopglass::count {
namespace {

using agent::counter::Failure;

constexpr std::array<std::pair<Failure, std::string_view>, 7> failure_reasons = {{
    {Failure::slab_register_in_use, "The %gs segment, which counting needs, is in use or cannot be set."},
    {Failure::early_threads, "A library started threads before the counting agent could start."},
    {Failure::no_wipe_on_fork, "The kernel refuses MADV_WIPEONFORK. Counting needs Linux 4.14 or later."},
    {Failure::no_memory, "The kernel refused memory for the counters. See whether `ulimit -v` is set."},
    {Failure::out_of_slabs, "The program had more threads and processes than there was room to count."},
    {Failure::no_memory_nearby,
     "No memory was free within 2 GB of all the code and data that its module uses, apart from the room that "
     "the heap needs."},
    {Failure::code_not_writable, "The system's security policy forbids changing the code of its module."},
}};

std::string_view reason_for(Failure failure) {
  if (failure == Failure::none) return {};
  const auto* found = std::ranges::find(failure_reasons, failure, [](const auto& row) { return row.first; });
  return found == failure_reasons.end() ? "The program overwrote its counters." : found->second;
}

std::string_view reason_to_doubt(const FunctionPlan& plan, const CounterDump& dump) {
  if (!plan.refusal.empty()) return plan.refusal;
  if (dump.header.processes_started == 0)
    return "The counting agent was not loaded, or could not reach its counters. The cause is not known: it "
           "happens when a program is set-uid, when something clears LD_PRELOAD, and under a low `ulimit "
           "-v`.";
  if (dump.header.failure != Failure::none) return reason_for(dump.header.failure);
  if (dump.counters[plan.unplanned_entries] != 0)
    return "Control came into it by a way that the plan had not found.";
  return reason_for(dump.modules[plan.module].failure);
}

experiment::FunctionCounts solve_function(const FunctionPlan& plan, const CounterDump& dump) {
  experiment::FunctionCounts counts{plan.module_key, plan.entry, std::string(reason_to_doubt(plan, dump))};
  if (!counts.refusal.empty()) return counts;
  const auto traversals = solve_traversals(plan.arcs, dump.counters);
  if (!traversals) {
    counts.refusal =
        "A thread stopped inside it, or a signal handler jumped out of it, so its counts do not add up.";
    return counts;
  }
  counts.calls = (*traversals)[plan.calls];
  for (const PlannedBlock& block : plan.blocks)
    counts.blocks.push_back({block.range, (*traversals)[block.arc]});
  for (const PlannedEdge& edge : plan.edges) {
    experiment::EdgeCount& count = counts.edges.emplace_back(experiment::EdgeCount{edge.from, edge.to});
    for (const ArcId arc : edge.arcs) count.traversals += (*traversals)[arc];
  }
  return counts;
}

std::string_view reason_for_no_patch(const agent::counter::ModulePlan& module, const CounterDump& dump) {
  if (module.saw_other_build)
    return "The counting run loaded another build of the code: it has been rebuilt or replaced. Record "
           "again.";
  if (dump.header.misses_late_libraries)
    return "The counting agent never saw the code loaded. This system's loader cannot be watched, so "
           "libraries from dlopen are not counted.";
  return "The counting agent never saw the code loaded, and the cause is not known. Either the program did "
         "not load it this time, or it ran where the agent cannot follow: in a container or chroot that does "
         "not show loopglass's folder, with LD_PRELOAD cleared, or from dlmopen.";
}

}  // namespace

experiment::Counts solve_counts(const Plan& plan, const CounterDump& dump) {
  experiment::Counts counts;
  for (const FunctionPlan& function : plan.functions)
    counts.functions.push_back(solve_function(function, dump));
  return counts;
}

std::map<std::string, std::string> find_unpatched_modules(const Plan& plan, const CounterDump& dump) {
  std::map<std::string, std::string> reasons;
  for (const FunctionPlan& function : plan.functions)
    if (reason_to_doubt(function, dump).empty() && dump.modules[function.module].times_patched == 0)
      reasons[function.module_key] = reason_for_no_patch(dump.modules[function.module], dump);
  return reasons;
}

std::uint64_t counter_updates(const Plan& plan, const CounterDump& dump) {
  std::uint64_t updates = 0;
  for (const FunctionPlan& function : plan.functions)
    for (const Arc& arc : function.arcs)
      if (arc.counter != no_counter && arc.induction_step == 0) updates += dump.counters[arc.counter];
  return updates;
}

void withhold(experiment::FunctionCounts& function, const std::string& reason) {
  if (function.refusal.empty()) function = {function.module_key, function.entry, reason};
}

}  // namespace loopglass::count
