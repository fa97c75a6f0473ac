#include "analysis/profile/callees.h"

#include <algorithm>

#include "code/binary/names.h"

namespace loopglass::profile {
namespace {

/// Exact after a counting run. Otherwise only the calls on the main path are known to run.
double runs_per_iteration(const FunctionCode& code, const Loop& loop, flow::BlockId block) {
  if (!code.block_counts.empty()) {
    const std::uint64_t iterations = code.block_counts[code.flow.forest.loops[loop.flow_loop].header];
    if (iterations > 0)
      return static_cast<double>(code.block_counts[block]) / static_cast<double>(iterations);
  }
  const std::vector<flow::BlockId>& path = loop.quality->main_path;
  return std::ranges::find(path, block) != path.end() ? 1 : 0;
}

Callee identify(const FunctionCode& code, const isa::Instruction& call, const SeenCall* seen) {
  const std::string_view symbol = symbol_called(*code.module->elf, call);
  Callee callee{.name = symbol.empty() ? "an unknown function" : binary::short_name(symbol),
                .category = categorize({Category::exe, true}, symbol)};
  if (seen == nullptr) return callee;
  if (symbol.empty()) callee.name = seen->callee;
  if (callee.category == Category::exe) callee.category = seen->category;
  callee.coverage_pct = seen->coverage_pct;
  return callee;
}

}  // namespace

std::string_view symbol_called(const binary::Module& elf, const isa::Instruction& call) {
  if (call.control == isa::Control::call) return elf.callee_symbol(call.target);
  const bool through_slot =
      call.access && call.access->base == isa::no_register && call.access->index == isa::no_register;
  return through_slot ? elf.callee_symbol({static_cast<std::uint64_t>(call.access->displacement)})
                      : std::string_view();
}

std::vector<Callee> callees_of(const FunctionCode& code, const Loop& loop,
                               const std::map<LinkAddress, SeenCall>& seen) {
  std::vector<Callee> callees;
  for (const flow::BlockId block : code.flow.forest.loops[loop.flow_loop].own_blocks) {
    for (const isa::Instruction& call : code.flow.graph.instructions_of(block)) {
      if (!call.is_call()) continue;
      const auto paths = seen.find(call.address);
      Callee callee = identify(code, call, paths == seen.end() ? nullptr : &paths->second);
      callee.calls_per_iteration = runs_per_iteration(code, loop, block);
      const auto same = std::ranges::find(callees, callee.name, &Callee::name);
      if (same == callees.end()) {
        callees.push_back(std::move(callee));
        continue;
      }
      same->calls_per_iteration += callee.calls_per_iteration;
      if (callee.coverage_pct) same->coverage_pct = same->coverage_pct.value_or(0) + *callee.coverage_pct;
    }
  }
  std::ranges::stable_sort(callees, std::greater(),
                           [](const Callee& callee) { return callee.coverage_pct.value_or(0); });
  return callees;
}

}  // namespace loopglass::profile
