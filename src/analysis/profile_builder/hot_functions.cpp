#include "analysis/profile_builder/hot_functions.h"

#include <algorithm>

#include "analysis/profile_builder/tally.h"

namespace loopglass::profile {

std::vector<HotFunction> hot_functions(const experiment::Experiment& experiment, double share) {
  const Options options;
  const Survey survey = survey_experiment(experiment, options.progress);
  const CodeMap map = map_code(experiment, survey, nullptr);
  const Tally tally = tally_samples(survey, map, windows_of(survey, options), options.progress);
  const auto total_ns = static_cast<double>(tally.total_ns());

  std::vector<HotFunction> functions;
  double wanted_pct = 0;
  for (const Routine& routine : map.routines) {
    const std::uint64_t ns = tally.parts[routine.first_part].weight.ns;
    if (!routine.code || ns == 0 || is_waiting(routine.category)) continue;
    functions.push_back({survey.modules[routine.module].module, routine.code->function->entry,
                         routine.category, 100 * static_cast<double>(ns) / total_ns});
    wanted_pct += share * functions.back().coverage_pct;
  }
  std::ranges::stable_sort(functions, std::greater(), &HotFunction::coverage_pct);
  auto end = functions.begin();
  for (; end != functions.end() && wanted_pct > 0; ++end) wanted_pct -= end->coverage_pct;
  functions.erase(end, functions.end());
  return functions;
}

}  // namespace loopglass::profile
