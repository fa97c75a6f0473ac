#include "analysis/profile_builder/draft.h"

#include <algorithm>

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
  function.symbol = std::move(name.symbol);
  function.problem = code->flow.graph.problem;
  if (const binary::CompileUnit* unit = debug.unit_of(symbol)) function.unit = {code->module, unit};

  const flow::Graph& graph = code->flow.graph;
  draft.loops.resize(code->flow.forest.loops.size());
  for (flow::LoopId id = 0; id < draft.loops.size(); ++id) {
    const flow::Loop& found = code->flow.forest.loops[id];
    PendingLoop& loop = draft.loops[id];
    loop.flow_loop = loop.main_version = id;
    loop.flow_parent = found.parent;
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
  for (PendingLoop& loop : draft.loops) {
    if (draft.function.unit) {
      loop.source = place_loop(code, loop, libraries);
    }
    auto [quality, observed] = quality::assess_loop(subject, loop.flow_loop);
    loop.quality = std::move(quality);
    loop.observed = std::move(observed);
    facts.push_back({loop.source, *loop.quality});
    loop.found_callees = callees_of(code, loop, calls);
  }
  const std::vector<quality::LoopVersion> versions = quality::group_versions(code.flow, facts);
  for (PendingLoop& loop : draft.loops) {
    loop.main_version = versions[loop.flow_loop].main;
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

}  // namespace loopglass::profile
