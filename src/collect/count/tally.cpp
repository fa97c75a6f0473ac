#include "collect/count/tally.h"

#include <algorithm>
#include <array>

namespace loopglass::count {
namespace {

using agent::counter::Trouble;

constexpr std::array<std::pair<Trouble, std::string_view>, 6> trouble_reasons = {{
    {Trouble::segment_in_use, "The %gs segment, which counting needs, is in use or cannot be set."},
    {Trouble::early_threads, "A library started threads before the counting agent could start."},
    {Trouble::old_kernel, "The kernel lacks MADV_WIPEONFORK. Counting needs Linux 4.14 or later."},
    {Trouble::out_of_slabs, "The program had more threads and processes than there was room to count."},
    {Trouble::no_memory_nearby,
     "No memory was free within 2 GB of all the code and data that its module uses."},
    {Trouble::code_not_writable, "The system's security policy forbids changing the code of its module."},
}};

std::string_view reason_for(Trouble trouble) {
  if (trouble == Trouble::none) return {};
  const auto* found = std::ranges::find(trouble_reasons, trouble, [](const auto& row) { return row.first; });
  return found == trouble_reasons.end() ? "The program overwrote its counters." : found->second;
}

std::string_view reason_to_doubt(const FunctionPlan& plan, const Harvest& harvest) {
  if (!plan.refusal.empty()) return plan.refusal;
  if (harvest.region.processes_started == 0)
    return "The counting agent was not loaded: the program is set-uid, or something clears LD_PRELOAD.";
  if (harvest.region.trouble != Trouble::none) return reason_for(harvest.region.trouble);
  if (harvest.counters[plan.strays] != 0) return "Control came into it by a way that the plan had not found.";
  return reason_for(harvest.modules[plan.module].trouble);
}

experiment::FunctionCounts tally_function(const FunctionPlan& plan, const Harvest& harvest) {
  experiment::FunctionCounts counts{plan.module_key, plan.entry, std::string(reason_to_doubt(plan, harvest))};
  if (!counts.refusal.empty()) return counts;
  const auto traversals = solve_traversals(plan.arcs, harvest.counters);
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

}  // namespace

experiment::Counts tally(const Plan& plan, const Harvest& harvest) {
  experiment::Counts counts;
  for (const FunctionPlan& function : plan.functions)
    counts.functions.push_back(tally_function(function, harvest));
  return counts;
}

std::uint64_t counter_updates(const Plan& plan, const Harvest& harvest) {
  std::uint64_t updates = 0;
  for (const FunctionPlan& function : plan.functions)
    for (const Arc& arc : function.arcs)
      if (arc.counter != no_counter && arc.induction_step == 0) updates += harvest.counters[arc.counter];
  return updates;
}

void withhold(experiment::FunctionCounts& function, const std::string& reason) {
  if (function.refusal.empty()) function = {function.module_key, function.entry, reason};
}

}  // namespace loopglass::count
