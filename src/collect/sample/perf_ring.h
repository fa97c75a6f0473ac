#pragma once

#include <optional>
#include <vector>

#include "support/bytes.h"

struct perf_event_mmap_page;

namespace loopglass::sample {

/// Reads the kernel's ring buffer in place. A record stays valid until release().
class RingReader {
 public:
  RingReader(perf_event_mmap_page& control, Bytes data) : control_(&control), data_(data) {}

  /// The oldest record that has not been skipped.
  std::optional<Bytes> peek();
  void skip(Bytes record) { position_ += record.size(); }
  std::size_t free_bytes() const;
  /// Gives the skipped records' space back to the kernel.
  void release();

 private:
  perf_event_mmap_page* control_;
  Bytes data_;
  std::uint64_t position_ = 0;
  std::vector<std::uint8_t> wrapped_;  // At most one unreleased record runs over the end.
};

/// Owns the mapping of one event's ring: a control page and a power of two of data pages.
class PerfRing {
 public:
  /// Empty, with errno set, if the kernel refuses the memory.
  static std::optional<PerfRing> map(int event, std::size_t data_bytes);

  PerfRing(PerfRing&& other) noexcept;
  PerfRing& operator=(PerfRing&&) = delete;
  ~PerfRing();

  RingReader& reader() { return reader_; }

 private:
  PerfRing(std::span<std::uint8_t> memory, std::size_t data_bytes);

  std::span<std::uint8_t> memory_;
  RingReader reader_;
};

}  // namespace loopglass::sample
