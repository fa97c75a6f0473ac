#include "analysis/observed/footprint.h"

#include <algorithm>
#include <map>
#include <utility>

namespace loopglass::observed {
namespace {

/// Fewer sightings, that do not repeat, cannot tell one large array from several small ones.
constexpr std::size_t fewest_to_fill_gaps = 6;
/// Random points in one array leave a gap this many times their median about once in 65,000.
constexpr std::uint64_t widest_gap_in_medians = 16;

std::uint64_t round_up(std::uint64_t bytes, unsigned line_bytes) {
  return (bytes + line_bytes - 1) / line_bytes * line_bytes;
}

/// The bytes that a step's worth of lines holds, given the runs of bytes that it uses.
std::uint64_t touched_of_step(std::vector<dataflow::ByteRange> runs, std::uint64_t step_bytes,
                              unsigned line_bytes) {
  dataflow::merge_ranges(runs, line_bytes - 1);
  std::uint64_t touched = 0;
  for (const dataflow::ByteRange& run : runs) touched += round_up(run.size(), line_bytes);
  return std::min(touched, step_bytes);
}

/// All that was used, from a sample of it. Ranges that were seen again and again are all there is. If many
/// were seen only once, many more were missed, and they are taken to fill the ordinary gaps.
std::optional<std::vector<dataflow::ByteRange>> extrapolate(std::vector<dataflow::ByteRange> ranges) {
  const std::size_t sightings = ranges.size();
  dataflow::merge_ranges(ranges);
  const auto seen_once = static_cast<std::size_t>(std::ranges::count(ranges, 1U, &dataflow::ByteRange::hits));
  if (4 * seen_once <= sightings) return ranges;
  if (sightings < fewest_to_fill_gaps) return std::nullopt;
  std::vector<std::uint64_t> gaps;
  for (std::size_t i = 1; i < ranges.size(); ++i) gaps.push_back(ranges[i].begin - ranges[i - 1].end);
  std::ranges::sort(gaps);
  dataflow::merge_ranges(ranges, widest_gap_in_medians * gaps[(gaps.size() - 1) / 2]);
  return ranges;
}

/// An access that skips lines. It may come back for them on other entries, as a walk down each column of a
/// matrix does.
struct Walk {
  std::uint64_t step_bytes = 0;
  dataflow::ByteRange hull;
  std::vector<dataflow::ByteRange> columns;  // What it touches of a step, from the start of its hull.
};

std::optional<Walk> walk_of(const AddressRanges& sweeps, unsigned line_bytes) {
  if (sweeps.step_bytes <= line_bytes || sweeps.ranges.empty()) return std::nullopt;
  const dataflow::ByteRange hull{std::ranges::min(sweeps.ranges, {}, &dataflow::ByteRange::begin).begin,
                                 std::ranges::max(sweeps.ranges, {}, &dataflow::ByteRange::end).end};
  std::vector<dataflow::ByteRange> columns;
  for (const dataflow::ByteRange& range : sweeps.ranges) {
    // One byte stands for its line, so that a neighbour does not count as the same column seen again.
    const std::uint64_t column = (range.begin - hull.begin) % sweeps.step_bytes / line_bytes * line_bytes;
    columns.push_back({column, column + 1});
  }
  columns = extrapolate(columns).value_or(columns);
  for (dataflow::ByteRange& column : columns) column.end += line_bytes - 1;
  return Walk{sweeps.step_bytes, hull, std::move(columns)};
}

/// Whether they walk the same array in step, as the copies of one access in an unrolled loop do.
bool walk_together(const Walk& a, const Walk& b) {
  return a.step_bytes == b.step_bytes &&
         std::min(a.hull.end, b.hull.end) >
             std::max(a.hull.begin, b.hull.begin) + std::max(a.hull.size(), b.hull.size()) / 2;
}

/// The share of the lines in its ranges that an access touches, with those that walk beside it.
double density_of(const Walk& walk, std::uint64_t touched_by_group,
                  std::span<const std::optional<Walk>> all) {
  const std::uint64_t origin = walk.hull.begin % walk.step_bytes;
  std::vector<dataflow::ByteRange> touched;
  for (const std::optional<Walk>& peer : all) {
    if (!peer || !walk_together(walk, *peer)) continue;
    const std::uint64_t shift = (peer->hull.begin - origin) % walk.step_bytes;
    for (const dataflow::ByteRange& column : peer->columns)
      touched.push_back({column.begin + shift, column.end + shift});
  }
  dataflow::merge_ranges(touched);
  return std::min(1.0, static_cast<double>(std::max(dataflow::total_size(touched), touched_by_group)) /
                           static_cast<double>(walk.step_bytes));
}

}  // namespace

std::vector<AccessGroup> find_access_groups(const dataflow::PathStreams& streams, unsigned line_bytes) {
  std::map<std::int64_t, std::vector<dataflow::ByteRange>> by_step;
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    if (const std::int64_t step = streams.step_bytes(stream).value_or(0); step != 0)
      for (const std::uint32_t member : streams.members(stream))
        by_step[step].push_back(streams.bytes_of(member));
  std::vector<AccessGroup> groups;
  for (auto& [step, ranges] : by_step) {
    dataflow::merge_ranges(ranges);
    for (auto first = ranges.begin(); first != ranges.end();) {
      auto last = first + 1;
      while (last != ranges.end() && last->begin - (last - 1)->end <= dataflow::magnitude(step)) ++last;
      std::vector<dataflow::ByteRange> runs(std::exchange(first, last), last);
      const dataflow::ByteRange extent{runs.front().begin, runs.back().end};
      dataflow::wrap_ranges(runs, dataflow::magnitude(step));
      groups.push_back({step, extent, dataflow::total_size(runs),
                        touched_of_step(runs, dataflow::magnitude(step), line_bytes)});
    }
  }
  return groups;
}

std::optional<double> cache_line_use_pct(std::span<const AccessGroup> groups) {
  double used = 0;
  double touched = 0;
  for (const AccessGroup& group : groups) {
    used += static_cast<double>(group.used_bytes);
    touched += static_cast<double>(group.touched_bytes);
  }
  return touched > 0 ? std::optional(100 * used / touched) : std::nullopt;
}

std::optional<Footprint> find_footprint(std::span<const AddressRanges> accesses, unsigned line_bytes) {
  std::map<double, std::vector<dataflow::ByteRange>, std::greater<>> by_density;
  std::size_t settled = 0;
  std::size_t unsettled = 0;
  std::vector<std::optional<Walk>> walks(accesses.size());
  std::ranges::transform(accesses, walks.begin(),
                         [&](const AddressRanges& sweeps) { return walk_of(sweeps, line_bytes); });
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const AddressRanges& sweeps = accesses[i];
    if (sweeps.ranges.empty()) continue;
    const auto ranges = extrapolate(sweeps.ranges);
    ++(ranges ? settled : unsettled);
    std::vector<dataflow::ByteRange>& peers =
        by_density[walks[i] ? density_of(*walks[i], sweeps.touched_bytes, walks) : 1];
    for (const dataflow::ByteRange& range : ranges ? *ranges : sweeps.ranges)
      peers.push_back({range.begin / line_bytes * line_bytes, round_up(range.end, line_bytes)});
  }
  if (settled == 0 || settled < unsettled) return std::nullopt;
  // Where accesses overlap, the densest counts.
  std::vector<dataflow::ByteRange> covered;
  double bytes = 0;
  for (const auto& [density, ranges] : by_density) {
    const std::uint64_t before = dataflow::total_size(covered);
    covered.insert(covered.end(), ranges.begin(), ranges.end());
    dataflow::merge_ranges(covered);
    bytes += density * static_cast<double>(dataflow::total_size(covered) - before);
  }
  return Footprint{round_up(static_cast<std::uint64_t>(bytes), line_bytes), settled < accesses.size()};
}

}  // namespace loopglass::observed
