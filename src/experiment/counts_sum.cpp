#include "experiment/counts_sum.h"

#include <algorithm>

#include "experiment/limits.h"

namespace loopglass::experiment {

void CountsSum::add(const Counts& counts) {
  for (const FunctionCounts& function : counts.functions) {
    FunctionSum& sum = functions_[{function.module_key, function.entry}];
    if (sum.refusal.empty()) sum.refusal = function.refusal;
    sum.calls += function.calls;
    for (const BlockCount& block : function.blocks) sum.blocks[block.range] += block.executions;
    for (const EdgeCount& edge : function.edges) sum.edges[{edge.from, edge.to}] += edge.traversals;
  }
  for (const std::string& note : counts.notes)
    if (notes_.size() < limits::notes && std::ranges::find(notes_, note) == notes_.end())
      notes_.push_back(note);
}

Counts CountsSum::total() const {
  Counts counts{.notes = notes_};
  for (const auto& [place, sum] : functions_) {
    FunctionCounts& function =
        counts.functions.emplace_back(FunctionCounts{place.first, place.second, sum.refusal});
    if (!sum.refusal.empty()) continue;
    function.calls = sum.calls;
    for (const auto& [range, executions] : sum.blocks) function.blocks.push_back({range, executions});
    for (const auto& [ends, traversals] : sum.edges)
      function.edges.push_back({ends.first, ends.second, traversals});
  }
  return counts;
}

}  // namespace loopglass::experiment
