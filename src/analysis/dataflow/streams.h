#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/dataflow/byte_ranges.h"
#include "code/flow/inductions.h"
#include "code/isa/decoder.h"

namespace loopglass::dataflow {

enum class Stride : std::uint8_t { zero, one, n, unknown, indirect };

/// Accesses that share base, index and scale: one array, as the loop sees it.
struct Stream {
  std::string address;  // "(%rsi,%rax,8)"
  Stride stride = Stride::unknown;
  std::optional<std::int64_t> step_bytes;  // Each iteration. Empty when neither code nor run tells.
  bool step_is_observed = false;
  std::uint32_t used_bytes = 0;  // Distinct bytes accessed in an iteration.
  std::uint32_t element_bytes = 0;
  bool loads = false;
  bool stores = false;
  std::vector<LinkAddress> accesses;
};

/// Streams of each kind: means over paths, so not always whole.
struct StrideCounts {
  double zero = 0;
  double one = 0;
  double n = 0;
  double unknown = 0;
  double indirect = 0;
};

/// A stream's accesses, as indices into its path's motions.
using StreamMembers = std::span<const std::uint32_t>;

/// The accesses of a path that repeats, grouped into streams.
class PathStreams {
 public:
  PathStreams(flow::Route path, const isa::Convention& convention);

  flow::Route path() const { return path_; }
  std::span<const flow::AffineAccess> motions() const { return motions_; }
  std::size_t size() const { return ends_.size(); }
  StreamMembers members(std::size_t stream) const;
  const isa::Instruction& instruction(std::uint32_t member) const {
    return *path_.instructions[motions_[member].position];
  }

  /// Accesses that are an unknown distance apart get places far from each other.
  ByteRange bytes_of(std::uint32_t member) const;

  Stride stride(std::size_t stream) const;
  std::optional<std::int64_t> step_bytes(std::size_t stream) const;
  /// The bytes of each step that the stream uses. Its step must be known, and not 0.
  std::uint64_t bytes_used_of_step(std::size_t stream) const;
  Stream describe(std::size_t stream, const isa::Decoder& decoder) const;

  /// Replaces a stream's motions with those that a run showed.
  void observe(std::size_t stream, std::span<const flow::AffineAccess> motions);

 private:
  std::uint64_t bytes_used(std::size_t stream, std::uint64_t period_bytes) const;

  flow::Route path_;
  std::vector<flow::AffineAccess> motions_;
  std::vector<std::uint32_t> members_;  // Stream after stream.
  std::vector<std::uint32_t> ends_;     // Of each stream in members_.
  std::vector<bool> is_observed_;
};

/// The register that a pre- or post-indexed access steps; no_register for any other instruction.
isa::Register stepped_base(const isa::Instruction& instruction);

void add_strides(const PathStreams& streams, double weight, StrideCounts& counts);
/// The mean score of the streams; empty with none.
std::optional<double> array_access_efficiency_pct(const StrideCounts& counts);

}  // namespace loopglass::dataflow
