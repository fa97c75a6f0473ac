#include "analysis/profile_builder/whole_program.h"

#include <algorithm>

#include "support/invariant.h"

namespace loopglass::profile {
namespace {

constexpr std::size_t longest_curve = 100;

/// A runtime's spinning loop would only spin faster.
bool does_work(const Profile& profile, const Loop& loop) {
  return loop.quality && !is_waiting(profile.functions[loop.function].category);
}

WhatIf what_if(const Profile& profile, double quality::Quality::* speedup) {
  std::vector<Opportunity> loops;
  for (const Loop& loop : profile.loops) {
    if (does_work(profile, loop))
      loops.push_back({present(loop.timing).times.coverage_pct, *loop.quality.*speedup});
  }
  return what_if(loops);
}

std::optional<double> array_access_efficiency_pct(const Profile& profile) {
  double weighted = 0;
  double coverage_pct = 0;
  for (const Loop& loop : profile.loops) {
    if (!does_work(profile, loop) || !loop.quality->array_access_efficiency_pct) continue;
    weighted += present(loop.timing).times.coverage_pct * *loop.quality->array_access_efficiency_pct;
    coverage_pct += present(loop.timing).times.coverage_pct;
  }
  return coverage_pct > 0 ? std::optional(weighted / coverage_pct) : std::nullopt;
}

/// A library that fits no category may compute too, as Fortran's runtime does in `matmul`.
bool may_compute(const Function& function) {
  return function.category == Category::exe || function.category == Category::math ||
         (function.category == Category::other && function.kind != FunctionKind::not_sampled);
}

std::optional<double> flops_of(const Function& function, const Run& run) {
  if (function.counted && !run.window) return function.counted->flops;
  if (!function.gflops) return std::nullopt;
  return *function.gflops * 1e9 * present(function.timing).elapsed_s;
}

/// Unknown unless nearly all the computing was counted: a part would pass for the whole.
std::optional<double> program_gflops(const Profile& profile) {
  constexpr double enough = 0.9;
  const Run& run = present(profile.run);
  double all_flops = 0;
  double known_pct = 0;
  double unknown_pct = 0;
  for (const Function& function : profile.functions) {
    const std::optional<double> flops = flops_of(function, run);
    all_flops += flops.value_or(0);
    if (may_compute(function))
      (flops ? known_pct : unknown_pct) += present(function.timing).times.coverage_pct;
  }
  if (run.samples < fewest_samples_for_a_rate || known_pct <= enough * (known_pct + unknown_pct))
    return std::nullopt;
  return all_flops / run.wall_time_s / 1e9;
}

}  // namespace

WhatIf what_if(std::span<const Opportunity> loops) {
  std::vector<double> savings;
  for (const auto& [coverage_pct, speedup] : loops) {
    if (coverage_pct > 0 && speedup > 1) savings.push_back(coverage_pct / 100 * (1 - 1 / speedup));
  }
  std::ranges::sort(savings, std::greater());
  WhatIf result;
  std::vector<double>& curve = result.speedup_by_loops_fixed;
  double saved = 0;
  for (const double saving : savings) curve.push_back(1 / (1 - (saved += saving)));
  if (curve.empty()) return result;
  result.speedup = curve.back();
  result.loops_for_80_pct =
      std::ranges::lower_bound(curve, 1 + 0.8 * (result.speedup - 1)) - curve.begin() + 1;
  if (curve.size() > longest_curve) curve.resize(longest_curve);
  return result;
}

Program summarize_program(const Profile& profile, const LoopTotals& totals) {
  using quality::Quality;
  return {.time_in_loops_pct = totals.in_loops_pct,
          .time_in_innermost_loops_pct = totals.in_innermost_pct,
          .array_access_efficiency_pct = array_access_efficiency_pct(profile),
          .gflops = program_gflops(profile),
          .no_scalar_integer = what_if(profile, &Quality::speedup_if_no_scalar_integer),
          .fp_vectorized = what_if(profile, &Quality::speedup_if_fp_vectorized),
          .fully_vectorized = what_if(profile, &Quality::speedup_if_fully_vectorized)};
}

}  // namespace loopglass::profile
