#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "support/bytes.h"

// The sequence of records in a perf.data file.
namespace loopglass::import {

/// The records that perf itself adds to the kernel's.
namespace perf_record {
inline constexpr std::uint32_t attributes = 64;
inline constexpr std::uint32_t tracing_data = 66;
inline constexpr std::uint32_t build_id = 67;
inline constexpr std::uint32_t finished_round = 68;
inline constexpr std::uint32_t aux_trace = 71;
inline constexpr std::uint32_t feature = 80;
inline constexpr std::uint32_t compressed = 81;
inline constexpr std::uint32_t compressed_padded = 83;
}  // namespace perf_record

/// Passes each record whole, and those inside compressed ones in their place. Throws Error at damage.
void for_each_record(Bytes data, std::string_view name,
                     const std::function<void(std::uint32_t type, Bytes)>& take);

/// perf writes one CPU's buffer after another, in rounds. No record is older than the newest of two rounds
/// before its own, so sorting needs memory for two rounds only.
class RoundSorter {
 public:
  explicit RoundSorter(std::function<void(Bytes)> take) : take_(std::move(take)) {}

  void add(std::uint64_t time_ns, Bytes record);
  void end_round();
  void finish() { release_until(newest_ns_); }
  /// It had to pass records on early, for want of memory.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Held {
    std::uint64_t time_ns;
    std::vector<std::uint8_t> bytes;
  };

  void release_until(std::uint64_t time_ns);

  std::function<void(Bytes)> take_;
  std::vector<Held> held_;
  std::size_t held_bytes_ = 0;
  bool has_overflowed_ = false;
  std::uint64_t newest_ns_ = 0;
  std::uint64_t newest_of_last_round_ns_ = 0;
};

}  // namespace loopglass::import
