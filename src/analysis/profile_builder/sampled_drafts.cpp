#include "analysis/profile_builder/sampled_drafts.h"

#include <algorithm>
#include <numeric>

#include "analysis/profile_builder/counted.h"
#include "parallel/parallel_for.h"
#include "support/text.h"

namespace loopglass::profile {
namespace {

/// A loop this hot shows its nested loops even if they never ran: its time may be their remainder.
constexpr double coverage_that_lists_children_pct = 1;

Draft draft_unknown_code(const experiment::Module& module, const MappedModule& mapped,
                         const Routine& routine) {
  Draft draft;
  const bool has_file =
      module.kind == experiment::ModuleKind::file || module.kind == experiment::ModuleKind::vdso;
  draft.function.name = has_file ? "unknown code in " + std::string(file_name(module.path)) : module.path;
  if (!routine.generated_name.empty()) draft.function.name = routine.generated_name;
  draft.function.kind = FunctionKind::unknown_code;
  draft.function.problem = mapped.problem;
  if (has_file && mapped.problem.empty())
    draft.function.problem = "These samples lie in no function of the module.";
  return draft;
}

void add_timings(Draft& draft, const Routine& routine, const TimeKeeper& keeper) {
  std::vector<PartId> parts(1 + routine.loop_count());
  std::iota(parts.begin(), parts.end(), routine.first_part);
  draft.function.timing = keeper.timing_of(parts);
  draft.function.outside_loops = keeper.timing_of(std::span(parts).first(1));

  std::vector<std::vector<PartId>> nests(draft.loops.size());
  for (const Loop& loop : draft.loops) {
    for (std::optional<LoopId> outer = loop.id; outer; outer = draft.loops[*outer].parent)
      nests[*outer].push_back(routine.part_of(loop.id));
  }
  for (Loop& loop : draft.loops) {
    loop.timing = keeper.timing_of(std::span(parts).subspan(1 + loop.id, 1));
    loop.inclusive = nests[loop.id].size() == 1 ? loop.timing : keeper.timing_of(nests[loop.id]);
  }
}

bool passes(const Figures& figures, const Timing& timing, double threshold_pct) {
  const double coverage_pct = std::max(timing.times.coverage_pct, figures.with_callees_pct.value_or(0));
  return coverage_pct > 0 && coverage_pct >= threshold_pct;
}

void list_relatives(Draft& draft, double threshold_pct) {
  for (const Loop& loop : draft.loops) {
    if (loop.parent && draft.loops[*loop.parent].timing->times.coverage_pct >=
                           std::max(threshold_pct, coverage_that_lists_children_pct)) {
      draft.listed[loop.id] = true;
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    const auto list = [&](LoopId id) {
      changed |= !draft.listed[id];
      draft.listed[id] = true;
    };
    for (const Loop& loop : draft.loops) {
      if (draft.listed[loop.source_loop]) list(loop.id);
      if (!draft.listed[loop.id]) continue;
      list(loop.source_loop);
      if (loop.parent) list(*loop.parent);
    }
  }
}

struct RoutineEvidence {
  std::vector<double> block_samples;
  std::vector<observed::Snapshot> snapshots;
};

std::vector<RoutineEvidence> gather_evidence(const CodeMap& map, const Tally& tally) {
  std::vector<RoutineEvidence> evidence(map.routines.size());
  for (RoutineId id = 0; id < evidence.size(); ++id) {
    if (FunctionCode* code = map.routines[id].code.get()) {
      evidence[id].block_samples.resize(code->flow.graph.blocks.size());
      code->instruction_time_s.resize(code->flow.graph.instructions.size());
    }
  }
  for (SiteId id = 0; id < map.sites.size(); ++id) {
    const Site& site = map.sites[id];
    if (!site.instruction) continue;
    FunctionCode& code = *map.routines[site.routine].code;
    code.instruction_time_s[*site.instruction] += tally.sites[id].seconds();
    if (const auto block = code.flow.graph.block_at(site.address)) {
      evidence[site.routine].block_samples[*block] += static_cast<double>(tally.sites[id].samples);
    }
  }
  for (const TalliedSnapshot& snapshot : tally.snapshots) {
    const Site& site = map.sites[snapshot.site];
    if (site.instruction)
      evidence[site.routine].snapshots.push_back({site.address, snapshot.thread, &snapshot.state});
  }
  return evidence;
}

}  // namespace

std::vector<Draft> draft_routines(const Survey& survey, const CodeMap& map, const TimeKeeper& keeper,
                                  const std::optional<experiment::Counts>& counts, const Options& options) {
  std::map<std::pair<std::string_view, LinkAddress>, const experiment::FunctionCounts*> counts_by_function;
  if (counts) {
    for (const experiment::FunctionCounts& function : counts->functions)
      counts_by_function[{function.module_key, function.entry}] = &function;
  }
  std::vector<Draft> drafts(map.routines.size());
  parallel_for(drafts.size(), [&](std::size_t id) {
    const Routine& routine = map.routines[id];
    const experiment::Module& module = survey.modules[routine.module].module;
    Draft& draft = drafts[id];
    draft = routine.code ? draft_function(routine.code, options.libraries)
                         : draft_unknown_code(module, map.modules[routine.module], routine);
    if (id == map.sites[Survey::unsampled_site].routine) draft.function.kind = FunctionKind::not_sampled;
    draft.function.module = routine.module;
    draft.function.category = routine.category;
    add_timings(draft, routine, keeper);
    if (!routine.code) return;
    const auto found = counts_by_function.find({module.key, routine.code->function->entry});
    if (found != counts_by_function.end()) add_counts(draft, *routine.code, *found->second);
  });
  return drafts;
}

void assess_drafts(std::span<Draft> drafts, const CodeMap& map, const Tally& tally,
                   std::span<const std::map<LinkAddress, SeenCall>> calls, const Options& options) {
  const std::vector<RoutineEvidence> gathered = gather_evidence(map, tally);
  parallel_for(drafts.size(), [&](std::size_t id) {
    Draft& draft = drafts[id];
    for (const Loop& loop : draft.loops)
      draft.listed[loop.id] = passes(loop, *loop.inclusive, options.threshold_pct);
    const bool lists_loops = std::ranges::find(draft.listed, true) != draft.listed.end();
    const Timing& timing = *draft.function.timing;
    const bool has_events =
        std::ranges::any_of(timing.events, [](EventCount count) { return count.samples > 0; });
    draft.function_is_listed = lists_loops || has_events || timing.times.cpu_time_s > 0;
    const FunctionCode* code = draft.function.code.get();
    if (!draft.function_is_listed || code == nullptr) return;

    const observed::Evidence evidence{gathered[id].block_samples, code->block_counts, gathered[id].snapshots};
    assess_function(draft, evidence, options.libraries);
    if (!lists_loops) return;
    assess_loops(draft, evidence, calls[id], options.libraries);
    list_relatives(draft, options.threshold_pct);
  });
}

}  // namespace loopglass::profile
