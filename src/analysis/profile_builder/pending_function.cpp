#include "analysis/profile_builder/pending_function.h"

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

PendingFunction begin_function(const std::shared_ptr<const FunctionCode>& code, Category category,
                               const binary::LibraryFolders& libraries) {
  const binary::Function& symbol = *code->function;
  const binary::DebugInfo& debug = *code->module->debug;
  PendingFunction pending;
  Function& function = pending.function;
  function.code = code;
  pending.body = &symbol;
  if (symbol.kind == binary::FunctionKind::stub) function.kind = FunctionKind::plt_stub;
  function.category = category;
  // A runtime gives one function many names, which are not worth listing.
  binary::FunctionName name = category == Category::exe ? binary::name_with_aliases(symbol, debug, libraries)
                                                        : binary::name_function(symbol, debug, libraries);
  function.folded_with = std::move(name.folded_with);
  function.name = std::move(name.text);
  function.base_name = std::move(name.base);
  function.region_parent = std::move(name.region_parent);
  function.symbol = std::move(name.symbol);
  function.problem = code->flow.graph.problem;
  if (const binary::CompileUnit* unit = debug.unit_of(symbol)) function.unit = {code->module, unit};

  const flow::Graph& graph = code->flow.graph;
  pending.loops.resize(code->flow.forest.loops.size());
  for (flow::LoopId id = 0; id < pending.loops.size(); ++id) {
    const flow::Loop& found = code->flow.forest.loops[id];
    PendingLoop& loop = pending.loops[id];
    loop.flow_loop = loop.main_version = id;
    loop.flow_parent = found.parent;
    loop.level = level_of(found);
    loop.address = graph.instructions_of(found.header).front().address;
  }
  return pending;
}

void assess_loops(PendingFunction& pending, const observed::Evidence& evidence,
                  const std::map<LinkAddress, SeenCall>& calls, const binary::LibraryFolders& libraries) {
  const FunctionCode& code = *pending.function.code;
  const observed::Subject subject = subject_of(code, evidence);
  std::vector<quality::LoopFacts> facts;
  facts.reserve(pending.loops.size());
  for (PendingLoop& loop : pending.loops) {
    if (pending.function.unit) {
      loop.source = place_loop(code, loop, libraries);
    }
    auto [quality, observed] = quality::assess_loop(subject, loop.flow_loop);
    loop.quality = std::move(quality);
    loop.observed = std::move(observed);
    facts.push_back({loop.source, *loop.quality});
    loop.found_callees = callees_of(code, loop, calls);
  }
  const std::vector<quality::LoopVersion> versions = quality::group_versions(code.flow, facts);
  for (PendingLoop& loop : pending.loops) {
    loop.main_version = versions[loop.flow_loop].main;
    loop.version = versions[loop.flow_loop].version;
  }
}

void assess_function(PendingFunction& pending, const observed::Evidence& evidence,
                     const binary::LibraryFolders& libraries) {
  const FunctionCode& code = *pending.function.code;
  const std::vector<isa::Instruction>& instructions = code.flow.graph.instructions;
  if (instructions.empty()) return;
  pending.function.quality = quality::assess_outside_loops(subject_of(code, evidence));
  if (!pending.function.unit) return;
  std::vector<LinkAddress> addresses(instructions.size());
  std::ranges::transform(instructions, addresses.begin(), &isa::Instruction::address);
  pending.function.source = binary::place_code(*code.module->debug, addresses, libraries);
}

}  // namespace loopglass::profile
