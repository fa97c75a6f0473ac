#include "advice/advisor/advice.h"

#include <sys/stat.h>

#include "advice/advisor/actions.h"
#include "advice/advisor/gather_facts.h"
#include "advice/advisor/source_edits.h"
#include "support/files.h"
#include "support/invariant.h"
#include "support/text.h"

namespace loopglass::advice {
namespace {

/// Colder code is not worth the user's time, and has too few samples to reason from.
constexpr double least_share_of_busiest_thread = 0.002;
constexpr std::uint64_t fewest_samples = 3;

bool is_worth_advice(const profile::Profile& profile, const profile::Timing& timing,
                     double with_callees_pct) {
  const bool is_hot = timing.elapsed_s >= least_share_of_busiest_thread * present(profile.run).busy_time_s ||
                      with_callees_pct >= 1;
  return is_hot && timing.samples >= fewest_samples;
}

/// Empty if the file has changed since the build, as its lines may then have moved.
std::optional<std::string> source_as_built(const std::string& file, const profile::Module& module) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const std::int64_t modified_unix_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  return modified_unix_ns <= module.modified_unix_ns ? try_read_file(file) : std::nullopt;
}

void add_edit(const HotCode& code, const Facts& facts, Remedy& remedy) {
  const bool is_schedule = remedy.cure == Cure::thread_balance && code.function.is_openmp_region();
  if (!facts.is_users || (!is_schedule && remedy.cure != Cure::simd_directive)) return;
  const std::optional<binary::SourceRange>& source =
      is_schedule ? code.outermost_loop().source : code.loop->source;
  const std::optional<std::string> content =
      source ? source_as_built(source->file, code.profile.modules[code.function.module]) : std::nullopt;
  if (!content) return;
  const std::vector<std::string_view> lines = split(*content, '\n');
  const LoopText text{lines, *source, facts.toolchain.is_fortran()};
  const std::optional<Edit> edit = is_schedule ? schedule_edit(text) : simd_edit(text);
  if (!edit) return;
  remedy.edits = {*edit};
  // `omp simd` asserts that the iterations are independent, which only the user knows.
  remedy.edits_suffice = is_schedule;
}

}  // namespace

const Findings& findings_of(std::span<const Findings> all, std::size_t id) {
  static const Findings none;
  return id < all.size() ? all[id] : none;
}

Advice advise(const profile::Profile& profile, const Options& options) {
  Advice advice{.loops = std::vector<Findings>(profile.loops.size()),
                .functions = std::vector<Findings>(profile.functions.size())};
  const Remarks remarks(options.remarks, advice.unread_remarks);
  FactFinder finder(profile);
  const auto examine_code = [&](const profile::Function& function, const profile::Loop* loop) {
    return is_waiting(function.category) ? Findings{.verdict = Verdict::parallel_runtime}
                                         : examine(finder.facts_of(function, loop));
  };

  for (const profile::Loop& loop : profile.loops) {
    if (is_worth_advice(profile, present(loop.timing), loop.with_callees_pct.value_or(0)))
      advice.loops[loop.id] = examine_code(profile.functions[loop.function], &loop);
    Findings& findings = advice.loops[loop.id];
    for (Recommendation& one : findings.recommendations)
      add_edit({profile, profile.functions[loop.function], &loop}, *findings.facts, one.remedy);
    if (loop.source && loop.children.empty()) findings.remarks = remarks.at(*loop.source);
  }
  for (const profile::Function& function : profile.functions) {
    if (function.quality && is_worth_advice(profile, present(function.outside_loops), 0))
      advice.functions[function.id] = examine_code(function, nullptr);
  }
  advice.paging = paging_facts_of(profile);
  advice.actions = rank_actions(profile, advice);
  advice.run_checks = check_run(profile, advice);
  return advice;
}

}  // namespace loopglass::advice
