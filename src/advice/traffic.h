#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "advice/hot_code.h"

// What it costs to bring a loop's data from beyond L1.
namespace loopglass::advice {

/// A step shorter than this is a field of a structure, and a longer one a row of a matrix.
inline constexpr double longest_structure_bytes = 256;

/// The cache lines that one iteration moves.
struct Traffic {
  double streamed_bytes = 0;  // In order, so the prefetchers follow them.
  double written_bytes = 0;   // Those of them that go back.
  double strided_lines = 0;   // A line for an access, in the same page as the one before.
  double paged_lines = 0;     // A line and a page for an access.
};

/// Whether a stream uses less than half of the cache lines that it touches.
bool wastes_lines(const HotCode& code, const dataflow::Stream& stream);

/// The step of a stream whose step is known, from one iteration of the source loop to the next.
double element_step_bytes(const HotCode& code, const dataflow::Stream& stream);

/// The share of the bytes of its large arrays that one call of its loop nest reads more than once.
double repeated_share(const HotCode& code, double large_bytes);

/// `contiguous` imagines that every stream uses its lines whole.
Traffic traffic_of(const HotCode& code, bool contiguous);

/// The levels of the machine, in cycles, for as many threads as run the code.
class Hierarchy {
 public:
  /// Without a calibration, the costs are those of a typical server.
  explicit Hierarchy(const HotCode& code);

  std::size_t size() const { return levels_.size(); }
  const std::string& name(std::size_t level) const { return levels_[level].name; }
  double size_bytes(std::size_t level) const { return levels_[level].size_bytes; }
  /// Where the loop's footprint fits; empty if that is unknown.
  std::optional<std::size_t> home() const { return home_; }
  /// For data of that size. A cache holds only half its size for sure: the rest competes with other data.
  double cycles_for_footprint(const Traffic& traffic, double bytes) const;
  double cycles_for(const Traffic& traffic, std::size_t level) const;
  /// How many times faster `threads` threads move data from the level than one does.
  double scaling(std::size_t level, unsigned threads) const;

 private:
  struct Level {
    std::string name;
    double read_cycles_per_byte = 0;
    double write_cycles_per_byte = 0;
    double line_cycles = 0;
    double page_cycles = 0;
    double most_scaling = 0;
    double size_bytes = 0;
  };

  std::vector<Level> levels_;
  std::optional<std::size_t> home_;
};

}  // namespace loopglass::advice
