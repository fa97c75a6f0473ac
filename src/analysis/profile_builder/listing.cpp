#include "analysis/profile_builder/listing.h"

#include <malloc.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>

#include "support/invariant.h"

namespace loopglass::profile {
namespace {

double coverage_of(const std::optional<Timing>& timing) { return timing ? timing->times.coverage_pct : 0; }

void link_nests(Listing& listing) {
  for (const Loop& loop : listing.loops) {
    (loop.parent ? listing.loops[*loop.parent].children : listing.functions[loop.function].loops)
        .push_back(loop.id);
  }
  const auto inclusive_pct = [&](LoopId id) { return coverage_of(listing.loops[id].inclusive); };
  for (Loop& loop : listing.loops) std::ranges::stable_sort(loop.children, std::greater(), inclusive_pct);
  for (Function& function : listing.functions)
    std::ranges::stable_sort(function.loops, std::greater(), inclusive_pct);
}

}  // namespace

Lister::Lister(std::size_t most_functions) { listing_.functions.reserve(most_functions); }

void Lister::add(std::vector<PendingFunction> all_pending) {
  Numbering& numbering = listing_.numbering;
  const std::size_t first = numbering.functions.size();
  numbering.functions.resize(first + all_pending.size());
  std::vector<std::size_t> functions;
  for (std::size_t i = 0; i < all_pending.size(); ++i) {
    numbering.loops.emplace_back(all_pending[i].loops.size());
    if (all_pending[i].is_listed) functions.push_back(i);
  }
  std::ranges::stable_sort(functions, std::greater(),
                           [&](std::size_t i) { return coverage_of(all_pending[i].function.timing); });

  std::vector<std::pair<std::size_t, flow::LoopId>> loops;
  for (const std::size_t i : functions) {
    PendingFunction& pending = all_pending[i];
    numbering.functions[first + i] = pending.function.id = listing_.functions.size();
    function_bodies_.push_back(pending.body);
    listing_.functions.push_back(std::move(pending.function));
    for (const PendingLoop& loop : pending.loops) {
      if (loop.is_listed) loops.emplace_back(i, loop.flow_loop);
    }
  }
  std::ranges::stable_sort(loops, std::greater(), [&](auto at) {
    return coverage_of(all_pending[at.first].loops[at.second].timing);
  });
  for (const auto& [i, flow_loop] : loops) numbering.loops[first + i][flow_loop] = loop_count_++;

  std::vector<Loop>& batch = batches_.emplace_back();
  batch.reserve(loops.size());
  for (const auto& [i, flow_loop] : loops)
    batch.push_back(number_loop(std::move(all_pending[i].loops[flow_loop]), first + i));
}

Loop Lister::number_loop(PendingLoop pending, std::size_t position) {
  const std::vector<std::optional<LoopId>>& ids = listing_.numbering.loops[position];
  Loop& loop = pending;
  loop.id = present(ids[loop.flow_loop]);
  loop.function = present(listing_.numbering.functions[position]);
  loop.source_loop = present(ids[pending.main_version]);
  if (pending.flow_parent) loop.parent = present(ids[*pending.flow_parent]);
  loop.callees.reserve(pending.found_callees.size());
  for (FoundCallee& found : pending.found_callees) {
    loop.callees.push_back(std::move(found.callee));
    callee_bodies_.push_back(found.body);
  }
  return std::move(loop);
}

/// A callee whose code is not known is found by its symbol, if only one listed function has that.
void Lister::link_callees() {
  std::unordered_map<const binary::Function*, std::optional<FunctionId>> by_body;
  std::unordered_map<std::string_view, std::optional<FunctionId>> by_symbol;
  for (FunctionId id = 0; id < function_bodies_.size(); ++id) {
    const binary::Function* body = function_bodies_[id];
    if (body == nullptr) continue;
    by_body[body] = id;
    if (body->kind != binary::FunctionKind::named) continue;
    const auto [entry, is_new] = by_symbol.try_emplace(body->symbol, id);
    if (!is_new) entry->second.reset();
  }
  auto body = callee_bodies_.begin();
  for (Loop& loop : listing_.loops) {
    for (Callee& callee : loop.callees) {
      callee.function = *body != nullptr ? by_body[*body] : by_symbol[callee.symbol];
      ++body;
      if (callee.function && !listing_.functions[*callee.function].folded_with.empty())
        callee.name = listing_.functions[*callee.function].name;
    }
  }
}

Listing Lister::finish() && {
  listing_.loops.reserve(loop_count_);
  for (std::vector<Loop>& batch : batches_) {
    std::ranges::move(batch, std::back_inserter(listing_.loops));
    batch = std::vector<Loop>();
    if (batches_.size() > 1) malloc_trim(0);  // Or glibc would keep the batch's pages.
  }
  link_callees();
  link_nests(listing_);
  return std::move(listing_);
}

}  // namespace loopglass::profile
