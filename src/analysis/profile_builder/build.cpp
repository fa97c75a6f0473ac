#include "analysis/profile_builder/build.h"

#include <algorithm>

#include "analysis/profile_builder/call_tree.h"
#include "analysis/profile_builder/counted.h"
#include "analysis/profile_builder/parallelism.h"
#include "analysis/profile_builder/run_facts.h"
#include "analysis/profile_builder/sampled_drafts.h"
#include "analysis/profile_builder/whole_program.h"
#include "support/error.h"
#include "support/text.h"

namespace loopglass::profile {
namespace {

/// Makes each CPU once. The measured costs correct only the CPU that they were measured on.
class Cpus {
 public:
  Cpus(std::string chosen, const std::optional<machine::Calibration>& calibration)
      : chosen_(std::move(chosen)), calibration_(calibration) {}

  std::shared_ptr<const machine::Cpu> of(const experiment::Host& host) {
    const std::string& name = chosen_.empty() ? host.cpu : chosen_;
    std::shared_ptr<const machine::Cpu>& cpu = made_[{host.architecture, name}];
    if (cpu) return cpu;
    const machine::CpuOptions options{
        .vector_bits = name == host.cpu ? host.vector_bits : 0,
        .calibration = calibration_ && calibration_->cpu == name ? &*calibration_ : nullptr};
    try {
      cpu = std::make_shared<machine::Cpu>(host.architecture, name, options);
    } catch (const Error&) {
      if (!chosen_.empty()) throw;
      // A newer version recorded a CPU that this one does not know.
      cpu = std::make_shared<machine::Cpu>(host.architecture,
                                           machine::cpu_name_from_cpuinfo(host.architecture, host.cpuinfo));
    }
    return cpu;
  }

 private:
  std::string chosen_;
  const std::optional<machine::Calibration>& calibration_;
  std::map<std::pair<Architecture, std::string>, std::shared_ptr<const machine::Cpu>> made_;
};

std::optional<machine::Calibration> read_calibration(const experiment::Experiment& experiment,
                                                     const Survey& survey,
                                                     std::vector<std::string>& warnings) {
  try {
    const std::optional<std::string> text = experiment.read_calibration();
    if (!text) return std::nullopt;
    machine::Calibration calibration = machine::parse_calibration(*text);
    if (std::ranges::find(survey.hosts, calibration.cpu, &experiment::Host::cpu) != survey.hosts.end())
      return calibration;
    warnings.push_back(
        fmt::format("The roofs were measured on a {}, but the program ran on a {}, so they are not used. Run "
                    "`loopglass calibrate` on such a node.",
                    calibration.cpu, survey.hosts.front().cpu));
  } catch (const Error& error) {
    warnings.emplace_back(error.what());
  }
  return std::nullopt;
}

void add_modules_and_categories(Profile& profile, const Survey& survey, std::span<const Draft> drafts) {
  for (const SurveyedModule& surveyed : survey.modules) {
    const experiment::Module& module = surveyed.module;
    profile.modules.push_back({std::string(file_name(module.path)), module.path, module.key,
                               module.modified_unix_ns, is_system_module(module.path)});
  }
  for (const Draft& draft : drafts) {
    const Function& function = draft.function;
    profile.modules[function.module].has_debug_info |= function.unit != nullptr;
    profile.modules[function.module].coverage_pct += function.timing->times.coverage_pct;
    profile.categories_pct[function.category] += function.timing->times.coverage_pct;
  }
  profile.run->uses_mpi = !survey.ranks.empty() || profile.categories_pct[Category::mpi] > 0;
}

/// Of all loops, listed or not.
struct LoopTotals {
  double in_loops_pct = 0;
  double in_innermost_pct = 0;
  DiscardedLoops discarded;
};

LoopTotals total_loops(std::span<const Draft> drafts, double threshold_pct) {
  LoopTotals totals{.discarded = {.threshold_pct = threshold_pct}};
  for (const Draft& draft : drafts) {
    const bool does_work = !is_waiting(draft.function.category);
    for (const Loop& loop : draft.loops) {
      const double coverage_pct = loop.timing->times.coverage_pct;
      if (does_work) totals.in_loops_pct += coverage_pct;
      if (does_work && loop.is_innermost()) totals.in_innermost_pct += coverage_pct;
      if (draft.listed[loop.id] || coverage_pct == 0) continue;
      ++totals.discarded.count;
      totals.discarded.coverage_pct += coverage_pct;
    }
  }
  return totals;
}

Timeline timeline_of(const CodeMap& map, const Tally& tally, TimeSpan span) {
  Timeline timeline{.start_s = static_cast<double>(span.begin_ns) * 1e-9,
                    .bin_s = static_cast<double>(span.length_ns()) * 1e-9 / timeline_bins,
                    .category_time_s = std::vector<ByCategory>(timeline_bins)};
  for (PartId part = 0; part < tally.parts.size(); ++part) {
    const Category category = map.routines[map.routine_of_part[part]].category;
    const std::vector<std::uint64_t>& bins = tally.parts[part].timeline_ns;
    for (std::size_t bin = 0; bin < bins.size(); ++bin)
      timeline.category_time_s[bin][category] += static_cast<double>(bins[bin]) * 1e-9;
  }
  return timeline;
}

}  // namespace

Profile build_profile(const experiment::Experiment& experiment, const Options& options) {
  Profile profile;
  const Survey survey = survey_experiment(experiment, options.progress);
  const TimeWindows windows = windows_of(survey, options);
  const std::optional<experiment::Counts> counts = experiment.read_counts();
  std::vector<std::string> late_warnings = counts ? counts->notes : std::vector<std::string>();
  profile.calibration = read_calibration(experiment, survey, late_warnings);
  Cpus cpus(options.cpu, profile.calibration);
  profile.cpu = cpus.of(survey.hosts.front());

  const CodeMap map =
      map_code(experiment, survey, [&](const experiment::Host& host) { return cpus.of(host); });
  Tally tally = tally_samples(survey, map, windows, options.progress);
  account_for_gap(tally, survey, map, windows);
  const TimeKeeper keeper(tally, windows, survey.events.size());
  const Stacks stacks = weigh_stacks(map, tally);
  profile.run = describe_run(survey, tally, keeper, windows);
  profile.run->name = experiment.name();
  profile.run->counted = counts && !counts->functions.empty();
  profile.run->cut_off_paths_pct = stacks.cut_off_pct;
  profile.threads = keeper.threads();
  profile.timeline = timeline_of(map, tally, windows.extent());

  std::vector<Draft> drafts = draft_routines(survey, map, keeper, counts, options);
  add_callee_time(drafts, map, stacks, keeper);
  assess_drafts(drafts, map, tally, seen_calls(drafts, map, stacks, keeper), options);
  add_modules_and_categories(profile, survey, drafts);
  const LoopTotals totals = total_loops(drafts, options.threshold_pct);
  profile.discarded_loops = totals.discarded;
  std::vector<std::string> routine_names(drafts.size());
  std::ranges::transform(drafts, routine_names.begin(),
                         [](const Draft& draft) { return draft.function.name; });
  const Numbering numbering = list_drafts(drafts, profile);

  const CallContext context{map, stacks, numbering, routine_names, options.libraries};
  add_call_sites(profile, context);
  profile.calls = build_call_tree(profile, context, survey.header.all_call_paths);
  add_rates(profile, windows.is_whole_run());
  profile.program = summarize_program(profile);
  profile.program->time_in_loops_pct = totals.in_loops_pct;
  profile.program->time_in_innermost_loops_pct = totals.in_innermost_pct;
  profile.parallelism = measure_parallelism(profile);
  if (profile.parallelism) profile.parallelism->mpi_calls = mpi_calls(profile, context);
  profile.warnings = warnings_of(profile, survey, map, tally);
  profile.warnings.insert(profile.warnings.end(), late_warnings.begin(), late_warnings.end());
  return profile;
}

}  // namespace loopglass::profile
