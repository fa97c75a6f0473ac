#pragma once

#include <cstdint>
#include <vector>

namespace loopglass::dataflow {

struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint32_t hits = 1;  // The number of ranges that were merged into it.

  std::uint64_t size() const { return end - begin; }
};

constexpr std::uint64_t magnitude(std::int64_t step) {
  return step < 0 ? 0 - static_cast<std::uint64_t>(step) : static_cast<std::uint64_t>(step);
}

/// Whether two accesses share a byte, where the first starts `offset` bytes after the second.
constexpr bool share_bytes(std::int64_t offset, std::int64_t first_size, std::int64_t second_size) {
  return offset > -first_size && offset < second_size;
}

/// Sorts the ranges, and joins those that are at most `gap_bytes` apart.
void merge_ranges(std::vector<ByteRange>& ranges, std::uint64_t gap_bytes = 0);
/// Where the ranges fall in one period if they repeat every `period_bytes`; merged.
void wrap_ranges(std::vector<ByteRange>& ranges, std::uint64_t period_bytes);
std::uint64_t total_size(const std::vector<ByteRange>& ranges);

}  // namespace loopglass::dataflow
