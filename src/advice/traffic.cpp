#include "advice/traffic.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace loopglass::advice {
namespace {

using dataflow::Stream;
using dataflow::Stride;

constexpr double page_bytes = 4096;
constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The copies of a stream's accesses that unrolling made.
double copies_of(const HotCode& code, const Stream& stream) {
  const double elements = code.quality.elements_per_iteration.value_or(1);
  return std::clamp(1.0 * stream.used_bytes / std::max(1U, stream.element_bytes), 1.0,
                    std::max(1.0, elements));
}

/// The streams of a stencil pass over the same arrays, and only the first to reach a line fetches it.
double distinct_share(const HotCode& code, bool contiguous) {
  if (code.loop == nullptr || !code.loop->observed || !code.loop->observed->footprint_bytes) return 1;
  // Streams with gaps may share an array and still touch different lines of it.
  const dataflow::StrideCounts& strides = code.quality.strides;
  const auto is_field = [&](const Stream& stream) {
    return wastes_lines(code, stream) && element_step_bytes(code, stream) <= longest_structure_bytes;
  };
  const bool keeps_gaps = contiguous ? std::ranges::any_of(code.quality.streams, is_field) : strides.n >= 0.5;
  if (keeps_gaps || strides.indirect >= 0.5) return 1;
  double sum = 0;
  for (const auto bytes : code.loop->observed->stream_footprints_bytes)
    sum += static_cast<double>(bytes.value_or(0));
  return std::min(1.0, static_cast<double>(*code.loop->observed->footprint_bytes) / std::max(sum, 1.0));
}

}  // namespace

double element_step_bytes(const HotCode& code, const Stream& stream) {
  return static_cast<double>(std::abs(*stream.step_bytes)) / copies_of(code, stream);
}

bool wastes_lines(const HotCode& code, const Stream& stream) {
  if (stream.stride != Stride::n || !stream.step_bytes) return false;
  return 2 * stream.used_bytes / copies_of(code, stream) <
         std::min<double>(element_step_bytes(code, stream), code.module.cpu->cache_line_bytes());
}

Traffic traffic_of(const HotCode& code, bool contiguous) {
  const double line_bytes = code.module.cpu->cache_line_bytes();
  Traffic traffic;
  for (const Stream& stream : code.quality.streams) {
    if (stream.stride == Stride::zero) continue;
    const bool is_known = stream.step_bytes && stream.stride != Stride::indirect;
    const double step = is_known ? static_cast<double>(std::abs(*stream.step_bytes)) : stream.used_bytes;
    const double copies = copies_of(code, stream);
    if (!contiguous && step / copies >= 2 * line_bytes && step > 2 * stream.used_bytes) {
      (step / copies >= page_bytes ? traffic.paged_lines : traffic.strided_lines) +=
          copies * std::ceil(stream.used_bytes / copies / line_bytes);
      continue;
    }
    const double bytes = contiguous ? std::min<double>(step, stream.used_bytes) : step;
    traffic.streamed_bytes += bytes;
    if (stream.stores) traffic.written_bytes += bytes;
  }
  traffic.streamed_bytes =
      std::max(traffic.written_bytes, traffic.streamed_bytes * distinct_share(code, contiguous));
  return traffic;
}

double repeated_share(const HotCode& code, double large_bytes) {
  if (code.loop == nullptr || !code.loop->counted || !code.loop->observed) return 0;
  const std::optional<profile::Counted>& nest = code.outermost_loop().counted;
  if (!nest || nest->entries == 0) return 0;
  const double iterations_a_call =
      static_cast<double>(code.loop->counted->iterations) / static_cast<double>(nest->entries);
  double moved = 0;
  double repeated = 0;
  const auto& footprints = code.loop->observed->stream_footprints_bytes;
  for (std::size_t i = 0; i < footprints.size(); ++i) {
    const auto footprint = static_cast<double>(footprints[i].value_or(0));
    if (footprint <= large_bytes || !code.quality.streams[i].step_bytes) continue;
    const double bytes =
        iterations_a_call * static_cast<double>(std::abs(*code.quality.streams[i].step_bytes));
    moved += bytes;
    // A footprint from few samples may be short by nearly half.
    if (bytes >= 2 * footprint) repeated += bytes - footprint;
  }
  return moved > 0 ? repeated / moved : 0;
}

Hierarchy::Hierarchy(const HotCode& code) {
  if (!code.profile.calibration) {
    levels_ = {{"L1", 0, 0, 0, 0, unlimited, 32e3},
               {"L2", 1.0 / 32, 1.0 / 32, 2, 4, unlimited, 1e6},
               {"L3", 1.0 / 16, 1.0 / 24, 4, 8, unlimited, 32e6},
               {"memory", 1.0 / 6, 1.0 / 12, 12, 24, 4}};
  } else {
    const machine::Calibration& calibration = *code.profile.calibration;
    const double threads =
        std::max(1.0, 1.0 * code.timing.threads / static_cast<double>(code.profile.run->hosts.size()));
    for (const machine::MemoryLevel& level : calibration.levels) {
      const auto cycles_per_byte = [&](double one_core, double all_cores) {
        return calibration.clock_hz / std::min(one_core, std::max(one_core, all_cores) /
                                                             std::min<double>(threads, calibration.cores));
      };
      // For each 3 bytes that a triad's instructions move, 3 are fetched and 1 is written back.
      const double triad = cycles_per_byte(level.core_bytes_per_s, level.all_cores_bytes_per_s);
      const double read =
          std::min(triad, cycles_per_byte(level.core_read_bytes_per_s, level.all_cores_read_bytes_per_s));
      levels_.push_back({level.name, read, 3 * (triad - read),
                         level.line_walk_ns * 1e-9 * calibration.clock_hz,
                         level.page_walk_ns * 1e-9 * calibration.clock_hz,
                         std::max(1.0, level.all_cores_bytes_per_s / level.core_bytes_per_s),
                         static_cast<double>(level.size_bytes)});
    }
  }
  if (code.loop == nullptr || !code.loop->data_level) return;
  const auto home = std::ranges::find(levels_, *code.loop->data_level, &Level::name);
  if (home != levels_.end()) home_ = home - levels_.begin();
}

double Hierarchy::cycles_for_footprint(const Traffic& traffic, double bytes) const {
  std::size_t level = 0;
  while (level + 1 < levels_.size() && bytes > levels_[level].size_bytes) ++level;
  if (level == 0 || level + 1 == levels_.size()) return cycles_for(traffic, level);
  const double evicted_share = std::max(0.0, 2 * bytes / levels_[level].size_bytes - 1);
  return std::lerp(cycles_for(traffic, level), cycles_for(traffic, level + 1), evicted_share);
}

double Hierarchy::cycles_for(const Traffic& traffic, std::size_t level) const {
  if (level == 0) return 0;  // The cycle model covers L1.
  const Level& costs = levels_[level];
  return traffic.streamed_bytes * costs.read_cycles_per_byte +
         traffic.written_bytes * costs.write_cycles_per_byte + traffic.strided_lines * costs.line_cycles +
         traffic.paged_lines * costs.page_cycles;
}

double Hierarchy::scaling(std::size_t level, unsigned threads) const {
  return std::min<double>(threads, levels_[level].most_scaling);
}

}  // namespace loopglass::advice
