#include "analysis/profile_builder/run_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/text.h"

namespace loopglass::profile {
namespace {

/// A module with less of the time is not worth a warning.
constexpr double notable_coverage_pct = 1;

void warn_of_gap(std::vector<std::string>& warnings, const Profile& profile, const Survey& survey,
                 const Tally& tally) {
  const Run& run = *profile.run;
  std::uint64_t throttled_ns = 0;
  for (const SurveyedRecording& recording : survey.recordings) throttled_ns += recording.totals.throttled_ns;
  std::vector<std::string> causes;
  if (run.lost_samples > 0)
    causes.push_back(fmt::format("{} got lost", counted_noun(run.lost_samples, "sample")));
  if (throttled_ns > 0)
    causes.push_back(
        fmt::format("the kernel throttled sampling for {:.2f} s", static_cast<double>(throttled_ns) * 1e-9));

  const double gap_s = tally.sites[Survey::unsampled_site].seconds();
  if (gap_s > 0) {
    const std::string reason = causes.empty() ? "threads or processes that live for less than a sampling "
                                                "period get none. A higher --hz sees more of them"
                                              : join(causes, ", and ") + ". A lower --hz avoids that";
    warnings.push_back(
        fmt::format("{:.2f} s of CPU time ({:.1f}%) has no samples, and is listed as [not sampled]: {}.",
                    gap_s, 100 * gap_s / run.cpu_time_s, reason));
  } else if (!causes.empty()) {
    warnings.push_back(
        fmt::format("Sampling was incomplete: {}. A lower --hz avoids that.", join(causes, ", and ")));
  }
}

/// " of ranks 3, 8-9"; empty outside a launcher.
std::string of_ranks(const std::vector<const SurveyedRecording*>& recordings) {
  std::vector<std::uint32_t> ranks;
  for (const SurveyedRecording* recording : recordings) {
    if (const auto rank = experiment::rank_of_file(recording->file)) ranks.push_back(*rank);
  }
  return ranks.empty() ? "" : fmt::format(" of rank{} {}", ranks.size() > 1 ? "s" : "", number_ranges(ranks));
}

void warn_of_endings(std::vector<std::string>& warnings, const Survey& survey) {
  std::vector<const SurveyedRecording*> unfinished;
  std::vector<const SurveyedRecording*> signalled;
  for (const SurveyedRecording& recording : survey.recordings) {
    if (!recording.totals.exit_status) {
      unfinished.push_back(&recording);
    } else if (recording.totals.signalled) {
      signalled.push_back(&recording);
    }
  }
  if (!unfinished.empty()) {
    warnings.push_back(
        fmt::format("The recording{} is incomplete: the job was killed, is still running, or filled its "
                    "disk. The report covers what was written.",
                    of_ranks(unfinished)));
  }
  if (!signalled.empty()) {
    warnings.push_back(
        fmt::format("The run is incomplete: a signal ended the program{}, with status {}. The report covers "
                    "the time until then.",
                    of_ranks(signalled), *signalled.front()->totals.exit_status));
  }
}

void warn_of_ranks(std::vector<std::string>& warnings, const Survey& survey) {
  constexpr std::uint32_t most_ranks = 1U << 24;
  std::vector<std::uint32_t> missing;
  for (std::uint32_t rank = 0;
       !survey.ranks.empty() && rank < std::min(survey.world_size.value_or(0), most_ranks); ++rank) {
    if (!std::ranges::binary_search(survey.ranks, rank)) missing.push_back(rank);
  }
  if (!missing.empty()) {
    warnings.push_back(fmt::format(
        "{} of {} ranks are missing from the report: {}.{}", missing.size(), *survey.world_size,
        number_ranges(missing),
        survey.header.rank ? ""
                           : " To see ranks on other nodes, put `loopglass record` after the launcher."));
  }
  std::set<std::string> cpus;
  for (const experiment::Host& host : survey.hosts) cpus.insert(host.cpu);
  if (cpus.size() > 1) {
    warnings.push_back(
        fmt::format("The ranks ran on different CPUs: {}. Each binary's figures are for the first that ran "
                    "it; --cpu chooses another.",
                    join(std::vector(cpus.begin(), cpus.end()), ", ")));
  }
}

void warn_of_events(std::vector<std::string>& warnings, const Survey& survey) {
  for (const SurveyedEvent& event : survey.events) {
    if (event.recordings.size() == survey.recordings.size()) continue;
    std::vector<const SurveyedRecording*> having;
    having.reserve(event.recordings.size());
    for (const std::size_t index : event.recordings) having.push_back(&survey.recordings[index]);
    warnings.push_back(
        fmt::format("Only {} of {} ranks recorded the event `{}`. Its counts are those{} alone, and no rate "
                    "is worked out "
                    "from them.",
                    having.size(), survey.recordings.size(), event.metric.name, of_ranks(having)));
  }
}

void warn_of_modules(std::vector<std::string>& warnings, const Profile& profile, const CodeMap& map) {
  for (ModuleId id = 0; id < profile.modules.size(); ++id) {
    const Module& module = profile.modules[id];
    const MappedModule& mapped = map.modules[id];
    if (module.coverage_pct < notable_coverage_pct) continue;
    if (!mapped.problem.empty()) {
      warnings.push_back(fmt::format("{} Its {:.1f}% of the time has no functions or loops.", mapped.problem,
                                     module.coverage_pct));
    } else if (mapped.code && !mapped.code->debug->problem().empty()) {
      warnings.push_back(mapped.code->debug->problem());
    } else if (mapped.code && mapped.role.category == Category::exe && !module.has_debug_info) {
      warnings.push_back(fmt::format(
          "{} ({:.0f}% of the time) has no debug information, so its loops have no source lines. {}",
          module.name, module.coverage_pct,
          module.is_system ? "Install its debug symbols, or build it with -g."
                           : "Build it with -g, which does not slow it."));
    }
  }
}

}  // namespace

void account_for_gap(Tally& tally, const Survey& survey, const CodeMap& map, const TimeWindows& windows) {
  if (!windows.is_whole_run()) return;
  std::uint64_t accounted_ns = 0;
  for (const SurveyedRecording& recording : survey.recordings)
    accounted_ns += recording.totals.user_ns + recording.totals.system_ns;
  const std::uint64_t seen_ns = tally.total_ns() + tally.launcher_ns;
  // Each recording misses a little of its start and its end.
  const std::uint64_t slack_ns = accounted_ns / 50 + 15'000'000 * survey.recordings.size();
  if (accounted_ns <= seen_ns + slack_ns) return;
  const Weight gap{accounted_ns - seen_ns, 0};
  tally.sites[Survey::unsampled_site] += gap;
  tally.parts[map.sites[Survey::unsampled_site].part].weight += gap;
}

Run describe_run(const Survey& survey, const Tally& tally, const TimeKeeper& keeper,
                 const TimeWindows& windows) {
  Run run{.command = survey.header.command,
          .header = survey.header,
          .hosts = survey.hosts,
          .wall_time_s = static_cast<double>(windows.length_ns()) * 1e-9,
          .cpu_time_s = keeper.total_s(),
          .max_thread_cpu_time_s = keeper.busiest_thread_s(),
          .complete = survey.ranks.empty() || survey.ranks.size() >= survey.world_size.value_or(0),
          .sampling_hz =
              tally.sampled.ns > 0 ? static_cast<double>(tally.sampled.samples) / tally.sampled.seconds() : 0,
          .samples = tally.sampled.samples,
          .processes = survey.processes,
          .ranks = static_cast<std::uint32_t>(std::max<std::size_t>(survey.ranks.size(), 1)),
          .uses_gpu = survey.uses_gpu};
  for (const SurveyedEvent& event : survey.events) {
    run.events.push_back(event.metric.name);
    if (event.recordings.size() < survey.recordings.size()) run.partial_events.push_back(event.metric.name);
  }
  for (const SurveyedRecording& recording : survey.recordings) {
    const experiment::Totals& totals = recording.totals;
    run.lost_samples += totals.lost_samples;
    if (windows.is_whole_run()) {
      run.paging.faults += totals.paging.faults;
      run.paging.most_resident_bytes =
          std::max(run.paging.most_resident_bytes, totals.paging.most_resident_bytes);
    }
    run.complete &= totals.exit_status && !totals.signalled && !recording.is_damaged;
    if (run.exit_status.value_or(0) == 0 &&
        totals.exit_status.value_or(experiment::unknown_exit_status) != experiment::unknown_exit_status)
      run.exit_status = totals.exit_status;
  }
  return run;
}

std::vector<std::string> warnings_of(const Profile& profile, const Survey& survey, const CodeMap& map,
                                     const Tally& tally) {
  std::vector<std::string> warnings;
  warn_of_endings(warnings, survey);
  warnings.insert(warnings.end(), survey.warnings.begin(), survey.warnings.end());
  warn_of_ranks(warnings, survey);
  warn_of_events(warnings, survey);
  warn_of_gap(warnings, profile, survey, tally);
  warn_of_modules(warnings, profile, map);
  return warnings;
}

}  // namespace loopglass::profile
