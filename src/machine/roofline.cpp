#include "machine/roofline.h"

#include <algorithm>

namespace loopglass::machine {
namespace {

/// A loop can beat a level's measured roof by this much without any reuse: one that updates an array in
/// place moves a third fewer lines than a triad for the same bytes, and roofs are measured with some noise.
constexpr double roof_tolerance = 1.5;

}  // namespace

Roofs roofs_for(const Calibration& calibration, unsigned threads, unsigned hosts) {
  const auto roof = [&](double one_core, double all_cores) {
    return shared_rate(one_core, all_cores, threads) * hosts;
  };
  Roofs roofs{roof(calibration.core_flops_per_s, calibration.all_cores_flops_per_s)};
  for (const MemoryLevel& level : calibration.levels)
    roofs.bytes_per_s.push_back(
        std::max(roof(level.core_bytes_per_s, level.all_cores_bytes_per_s),
                 roof(level.core_read_bytes_per_s, level.all_cores_read_bytes_per_s)));
  return roofs;
}

std::optional<RooflinePlace> place_on_roofline(const Work& work, const Calibration& calibration) {
  const Roofs roofs = roofs_for(calibration, work.threads, work.hosts);
  const double peak = roofs.flops_per_s * (work.single_precision ? 2 : 1);
  if (work.time_s <= 0 || peak <= 0 || (work.flops <= 0 && work.bytes <= 0)) return std::nullopt;
  const std::optional<CacheLevel> holding =
      calibration.caches().level_holding(work.footprint_bytes.value_or(UINT64_MAX), work.threads);
  const MemoryLevel* home = holding ? calibration.find(*holding) : nullptr;
  if (home == nullptr) return std::nullopt;

  // A loop that is faster than its data's home must be reusing them from a nearer level.
  const auto bandwidth_of = [&](const MemoryLevel* level) {
    return roofs.bytes_per_s[level - calibration.levels.data()];
  };
  const MemoryLevel* level = home;
  while (level != calibration.levels.data() &&
         work.bytes / work.time_s > roof_tolerance * bandwidth_of(level))
    --level;
  const double bandwidth = bandwidth_of(level);
  if (bandwidth <= 0) return std::nullopt;

  const double compute_s = work.flops / peak;
  const double memory_s = work.bytes / bandwidth;
  const double least_s = std::min(std::max(compute_s, memory_s), work.time_s);
  const bool is_compute = compute_s >= memory_s;
  return RooflinePlace{.level = is_compute ? std::nullopt : std::optional(level->level),
                       .attainable_gflops = work.flops / least_s / 1e9,
                       .attained_pct = 100 * least_s / work.time_s,
                       .level_is_inferred = !is_compute && (!work.footprint_bytes || level != home)};
}

}  // namespace loopglass::machine
