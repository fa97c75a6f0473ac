#include "workflow/count_targets.h"

#include <algorithm>
#include <array>

#include "profile/hot_functions.h"
#include "support/text.h"

namespace loopglass::workflow {
namespace {

using profile::Category;

constexpr double counted_share = 0.99;

struct Exclusion {
  Category category;
  std::string_view reason;
};

constexpr std::array<Exclusion, 4> exclusions = {{
    {Category::omp, "It is part of the OpenMP runtime, whose counts would only tell how long it waited."},
    {Category::mpi, "It is part of the MPI library, whose counts would only tell how long it waited."},
    {Category::pthread, "It is part of the thread library, whose counts would only tell how long it waited."},
    {Category::system, "It is part of the loader or the kernel, whose code cannot be changed safely."},
}};

std::string_view reason_to_leave_out(const experiment::Module& module, Category category) {
  if (module.kind != experiment::ModuleKind::file)
    return "It is in no file: the kernel or the program supplied it.";
  if (file_name(module.path).starts_with("libloopglass-")) return "It is part of loopglass's sampler.";
  const auto* found = std::ranges::find(exclusions, category, &Exclusion::category);
  return found == exclusions.end() ? "" : found->reason;
}

}  // namespace

std::vector<count::Target> choose_count_targets(const experiment::Experiment& experiment) {
  std::vector<count::Target> targets;
  for (const auto& hot : profile::hot_functions(experiment, counted_share)) {
    auto target = std::ranges::find(targets, hot.module.key, &count::Target::module_key);
    if (target == targets.end()) {
      const auto files = experiment.find_module(hot.module);
      target = targets.insert(target, {hot.module.key, files ? files->elf : ""});
    }
    std::string refusal(reason_to_leave_out(hot.module, hot.category));
    if (refusal.empty() && target->elf.empty()) refusal = "The recorded build of its module is gone.";
    target->functions.push_back({hot.entry, refusal});
  }
  return targets;
}

}  // namespace loopglass::workflow
