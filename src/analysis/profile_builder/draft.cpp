#include "analysis/profile_builder/draft.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/profile/places.h"
#include "code/binary/names.h"

namespace loopglass::profile {
namespace {

Level level_of(const flow::Loop& loop) {
  if (loop.children.empty()) return loop.parent ? Level::innermost : Level::single;
  return loop.parent ? Level::in_between : Level::outermost;
}

observed::Subject subject_of(const FunctionCode& code, const observed::Evidence& evidence) {
  return {code.flow, *code.module->decoder, *code.module->cpu, evidence};
}

double coverage_of(const std::optional<Timing>& timing) { return timing ? timing->times.coverage_pct : 0; }

void link_nests(Profile& profile) {
  for (const Loop& loop : profile.loops) {
    (loop.parent ? profile.loops[*loop.parent].children : profile.functions[loop.function].loops)
        .push_back(loop.id);
  }
  if (!profile.run) return;
  const auto inclusive_pct = [&](LoopId id) { return coverage_of(profile.loops[id].inclusive); };
  for (Loop& loop : profile.loops) std::ranges::stable_sort(loop.children, std::greater(), inclusive_pct);
  for (Function& function : profile.functions)
    std::ranges::stable_sort(function.loops, std::greater(), inclusive_pct);
}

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

}  // namespace

Draft draft_function(const std::shared_ptr<const FunctionCode>& code,
                     const binary::LibraryFolders& libraries) {
  const binary::Function& symbol = *code->function;
  const binary::DebugInfo& debug = *code->module->debug;
  Draft draft;
  Function& function = draft.function;
  function.code = code;
  draft.body = &symbol;
  if (symbol.kind == binary::FunctionKind::stub) function.kind = FunctionKind::plt_stub;
  binary::FunctionName name = binary::name_function(symbol, debug, libraries);
  function.name = std::move(name.text);
  function.base_name = std::move(name.base);
  function.region_parent = std::move(name.region_parent);
  function.symbol = binary::demangle(symbol.symbol);
  function.problem = code->flow.graph.problem;
  if (const binary::CompileUnit* unit = debug.unit_of(symbol)) function.unit = {code->module, unit};

  const flow::Graph& graph = code->flow.graph;
  draft.loops.resize(code->flow.forest.loops.size());
  draft.listed.assign(draft.loops.size(), true);
  for (flow::LoopId id = 0; id < draft.loops.size(); ++id) {
    const flow::Loop& found = code->flow.forest.loops[id];
    Loop& loop = draft.loops[id];
    loop.id = loop.flow_loop = loop.source_loop = id;
    loop.parent = found.parent;
    loop.level = level_of(found);
    loop.address = graph.instructions_of(found.header).front().address;
  }
  return draft;
}

void assess_loops(Draft& draft, const observed::Evidence& evidence,
                  const std::map<LinkAddress, SeenCall>& calls, const binary::LibraryFolders& libraries) {
  const FunctionCode& code = *draft.function.code;
  const observed::Subject subject = subject_of(code, evidence);
  std::vector<quality::LoopFacts> facts;
  facts.reserve(draft.loops.size());
  for (Loop& loop : draft.loops) {
    if (draft.function.unit) {
      loop.source = binary::place_code(*code.module->debug, addresses_of(code, loop), libraries);
    }
    auto [quality, observed] = quality::assess_loop(subject, loop.flow_loop);
    loop.quality = std::move(quality);
    loop.observed = std::move(observed);
    facts.push_back({loop.source, *loop.quality});
    draft.callees.push_back(callees_of(code, loop, calls));
  }
  const std::vector<quality::LoopVersion> versions = quality::group_versions(code.flow, facts);
  for (Loop& loop : draft.loops) {
    loop.source_loop = versions[loop.flow_loop].main;
    loop.version = versions[loop.flow_loop].version;
  }
}

void assess_function(Draft& draft, const observed::Evidence& evidence,
                     const binary::LibraryFolders& libraries) {
  const FunctionCode& code = *draft.function.code;
  const std::vector<isa::Instruction>& instructions = code.flow.graph.instructions;
  if (instructions.empty()) return;
  draft.function.quality = quality::assess_outside_loops(subject_of(code, evidence));
  if (!draft.function.unit) return;
  std::vector<LinkAddress> addresses(instructions.size());
  std::ranges::transform(instructions, addresses.begin(), &isa::Instruction::address);
  draft.function.source = binary::place_code(*code.module->debug, addresses, libraries);
}

Numbering list_drafts(std::span<Draft> drafts, Profile& profile) {
  Numbering numbering{std::vector<std::optional<FunctionId>>(drafts.size()), {}};
  std::vector<std::size_t> functions;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    numbering.loops.emplace_back(drafts[i].loops.size());
    if (drafts[i].function_is_listed) functions.push_back(i);
  }
  std::ranges::stable_sort(functions, std::greater(),
                           [&](std::size_t i) { return coverage_of(drafts[i].function.timing); });

  std::vector<std::pair<std::size_t, flow::LoopId>> loops;
  CalleeLinker linker;
  profile.functions.reserve(functions.size());
  for (const std::size_t i : functions) {
    numbering.functions[i] = drafts[i].function.id = profile.functions.size();
    if (drafts[i].body != nullptr) linker.add(*drafts[i].body, drafts[i].function.id);
    profile.functions.push_back(std::move(drafts[i].function));
    for (flow::LoopId loop = 0; loop < drafts[i].loops.size(); ++loop) {
      if (drafts[i].listed[loop]) loops.emplace_back(i, loop);
    }
  }
  std::ranges::stable_sort(loops, std::greater(),
                           [&](auto at) { return coverage_of(drafts[at.first].loops[at.second].timing); });
  for (LoopId id = 0; id < loops.size(); ++id) numbering.loops[loops[id].first][loops[id].second] = id;

  profile.loops.reserve(loops.size());
  for (const auto& [i, flow_loop] : loops) {
    const std::vector<std::optional<LoopId>>& ids = numbering.loops[i];
    Loop& loop = profile.loops.emplace_back(std::move(drafts[i].loops[flow_loop]));
    loop.id = *ids[flow_loop];
    loop.function = *numbering.functions[i];
    loop.source_loop = *ids[loop.source_loop];
    if (loop.parent) loop.parent = ids[*loop.parent];
    for (FoundCallee& found : drafts[i].callees[flow_loop])
      loop.callees.push_back(linker.link(std::move(found)));
  }
  link_nests(profile);
  return numbering;
}

}  // namespace loopglass::profile
