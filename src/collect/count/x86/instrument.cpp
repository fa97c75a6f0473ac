#include "collect/count/x86/instrument.h"

#include <algorithm>

#include "collect/count/x86/copier.h"
#include "collect/count/x86/counter_choice.h"
#include "support/error.h"

namespace loopglass::count::x86 {
namespace {

struct Accepted {
  FunctionPlan* plan = nullptr;
  Survey survey;
  PatchSites sites;
};

std::vector<Accepted> accept_functions(const binary::Module& module, const LoadLayout& layout,
                                       std::span<FunctionPlan* const> plans) {
  std::vector<const binary::Function*> functions;
  for (const FunctionPlan* plan : plans) {
    const binary::Function* function = module.function_at(plan->entry);
    if (!function || function->entry != plan->entry)
      fail("No function of its module starts at {:#x}.", plan->entry.value);
    functions.push_back(function);
  }
  const std::vector<WaysIn> ways_in = find_ways_in(module, layout, functions);
  const auto decoder = isa::make_decoder(Architecture::x86_64);
  std::vector<Accepted> accepted;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    try {
      Survey survey = survey_function(module, *functions[i], ways_in[i], *decoder);
      PatchSites sites = find_patch_sites(module, survey);
      accepted.push_back({plans[i], std::move(survey), std::move(sites)});
    } catch (const Error& refusal) {
      plans[i]->refusal = refusal.what();
    }
  }
  return accepted;
}

void describe(const Survey& survey, const LoadLayout& layout, FunctionPlan& plan) {
  const flow::Graph& graph = survey.flow.graph;
  plan.arcs = survey.routes.arcs;
  plan.calls = *survey.entry_piece().entrance;
  for (const Piece& piece : survey.routes.pieces) {
    const AddressRange range{survey.address_of(piece), survey.instruction(piece.last).end()};
    plan.blocks.push_back({range, layout.offset_of_code(range.begin), piece.body});
  }
  for (flow::BlockId from = 0; from < graph.blocks.size(); ++from) {
    for (const flow::BlockId to : graph.blocks[from].successors) {
      const LinkAddress source = graph.instructions_of(from).back().address;
      const LinkAddress target = graph.instructions_of(to).front().address;
      plan.edges.push_back({source, target, arcs_of_edge(survey.routes, graph, from, to)});
    }
  }
}

/// A call between counted functions goes straight to the copy, and saves a jump.
void redirect_calls(const Accepted& caller, const Callees& callees, const Assembler& code,
                    std::vector<agent::counter::Patch>& patches) {
  for (const Piece& piece : caller.survey.routes.pieces) {
    const isa::Instruction& call = caller.survey.instruction(piece.last);
    if (call.control != isa::Control::call || call.bytes.size() != jump_bytes) continue;
    const auto callee = callees.find(call.target);
    if (piece.reached && callee != callees.end() && !caller.sites.moved_calls.contains(piece.last))
      patches.push_back(
          {call.address.value, code.offset_of(callee->second.door), agent::counter::PatchKind::call});
  }
}

}  // namespace

Instrumented instrument_module(const binary::Module& module, const LoadLayout& layout,
                               std::span<FunctionPlan* const> functions, CounterId& next) {
  std::vector<Accepted> accepted = accept_functions(module, layout, functions);
  Assembler code;
  code.emit(std::vector<std::uint8_t>(agent::counter::claim_routine_offset + sizeof(std::uint64_t)));
  Callees callees;
  for (const Accepted& one : accepted) callees[one.plan->entry] = declare_callee(code, one.survey);

  Instrumented result;
  for (auto& [plan, survey, sites] : accepted) {
    choose_counters(survey, next);
    plan->strays = next++;
    describe(survey, layout, *plan);
    const auto patches = copy_function(code, survey, sites, plan->strays, callees);
    result.patches.insert(result.patches.end(), patches.begin(), patches.end());
    result.code.insert(result.code.end(), sites.extents.begin(), sites.extents.end());
  }
  for (const Accepted& caller : accepted) redirect_calls(caller, callees, code, result.patches);
  result.image = code.finish();
  result.fixups = code.fixups();
  result.reach = code.reach();
  for (const AddressRange& range : result.code)
    result.reach = {std::min(result.reach.begin, range.begin), std::max(result.reach.end, range.end)};
  return result;
}

}  // namespace loopglass::count::x86
