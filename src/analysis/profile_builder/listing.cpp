#include "analysis/profile_builder/listing.h"

#include <algorithm>
#include <unordered_map>

#include "support/invariant.h"

namespace loopglass::profile {
namespace {

double coverage_of(const std::optional<Timing>& timing) { return timing ? timing->times.coverage_pct : 0; }

/// Finds which listed function a callee is.
class CalleeLinker {
 public:
  void add(const binary::Function& body, FunctionId id) {
    by_body_[&body] = id;
    if (body.kind != binary::FunctionKind::named) return;
    const auto [entry, is_new] = by_symbol_.try_emplace(body.symbol, id);
    if (!is_new) entry->second.reset();
  }

  Callee link(FoundCallee found) const {
    if (found.body != nullptr) {
      if (const auto id = by_body_.find(found.body); id != by_body_.end()) found.callee.function = id->second;
    } else if (const auto id = by_symbol_.find(found.callee.symbol); id != by_symbol_.end()) {
      found.callee.function = id->second;
    }
    return std::move(found.callee);
  }

 private:
  std::unordered_map<const binary::Function*, FunctionId> by_body_;
  std::unordered_map<std::string_view, std::optional<FunctionId>> by_symbol_;  // Empty if several have it.
};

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

Listing list_functions(std::vector<Draft> drafts) {
  Listing listing;
  Numbering& numbering = listing.numbering;
  numbering.functions.resize(drafts.size());
  std::vector<std::size_t> functions;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    numbering.loops.emplace_back(drafts[i].loops.size());
    if (drafts[i].is_listed) functions.push_back(i);
  }
  std::ranges::stable_sort(functions, std::greater(),
                           [&](std::size_t i) { return coverage_of(drafts[i].function.timing); });

  std::vector<std::pair<std::size_t, flow::LoopId>> loops;
  CalleeLinker linker;
  listing.functions.reserve(functions.size());
  for (const std::size_t i : functions) {
    Draft& draft = drafts[i];
    numbering.functions[i] = draft.function.id = listing.functions.size();
    if (draft.body != nullptr) linker.add(*draft.body, draft.function.id);
    listing.functions.push_back(std::move(draft.function));
    for (const PendingLoop& loop : draft.loops) {
      if (loop.is_listed) loops.emplace_back(i, loop.flow_loop);
    }
  }
  std::ranges::stable_sort(loops, std::greater(),
                           [&](auto at) { return coverage_of(drafts[at.first].loops[at.second].timing); });
  for (LoopId id = 0; id < loops.size(); ++id) numbering.loops[loops[id].first][loops[id].second] = id;

  listing.loops.reserve(loops.size());
  for (const auto& [i, flow_loop] : loops) {
    const std::vector<std::optional<LoopId>>& ids = numbering.loops[i];
    PendingLoop& loop = drafts[i].loops[flow_loop];
    loop.id = present(ids[flow_loop]);
    loop.function = present(numbering.functions[i]);
    loop.source_loop = present(ids[loop.main_version]);
    if (loop.flow_parent) loop.parent = present(ids[*loop.flow_parent]);
    for (FoundCallee& found : loop.found_callees) loop.callees.push_back(linker.link(std::move(found)));
    listing.loops.push_back(std::move(loop));
  }
  link_nests(listing);
  return listing;
}

}  // namespace loopglass::profile
