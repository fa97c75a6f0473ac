#include "analysis/dataflow/byte_ranges.h"

#include <algorithm>

namespace loopglass::dataflow {

void merge_ranges(std::vector<ByteRange>& ranges, std::uint64_t gap_bytes) {
  if (ranges.size() < 2) return;
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  auto last = ranges.begin();
  for (auto next = last + 1; next != ranges.end(); ++next) {
    if (next->begin > last->end && next->begin - last->end > gap_bytes)
      *++last = *next;
    else
      *last = {last->begin, std::max(last->end, next->end), last->hits + next->hits};
  }
  ranges.erase(last + 1, ranges.end());
}

void wrap_ranges(std::vector<ByteRange>& ranges, std::uint64_t period_bytes) {
  if (ranges.empty()) return;
  const std::uint64_t origin = std::ranges::min(ranges, {}, &ByteRange::begin).begin;
  for (std::size_t i = ranges.size(); i-- > 0;) {
    const std::uint64_t begin = (ranges[i].begin - origin) % period_bytes;
    const std::uint64_t end = begin + std::min(ranges[i].size(), period_bytes);
    ranges[i] = {begin, std::min(end, period_bytes), ranges[i].hits};
    if (end > period_bytes) ranges.push_back({0, end - period_bytes, 0});
  }
  merge_ranges(ranges);
}

std::uint64_t total_size(const std::vector<ByteRange>& ranges) {
  std::uint64_t total = 0;
  for (const ByteRange& range : ranges) total += range.size();
  return total;
}

}  // namespace loopglass::dataflow
