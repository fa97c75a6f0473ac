#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "machine/cost.h"

namespace loopglass::machine {

/// What replaces LLVM's figures for one class. An empty figure keeps LLVM's.
struct Correction {
  std::optional<double> latency;
  std::optional<double> cycles;  // Between two that do not depend on each other.
  std::optional<double> slots;
  const char* ports = nullptr;  // A pattern for the names of the ports that do the work.
};

/// What LLVM's tables do not say about a core's front end.
struct FrontEnd {
  const char* fusing_opcodes = "";     // A pattern for those that fuse with a conditional branch.
  bool fuses_micro_ops = false;        // The tables count a load or store apart, but it shares a slot.
  unsigned cached_slots = 0;           // The micro-op cache; 0 if nothing is known about it.
  double decoded_bytes_per_cycle = 0;  // For code that overflows it.
  double decoded_instructions_per_cycle = 0;
  unsigned fetch_block_bytes = 0;   // One aligned block is fetched a cycle; 0 if that is never the limit.
  unsigned micro_ops_per_slot = 1;  // Arm's cores split an instruction after their narrowest stage.
};

/// How a core's vector units differ from those of the model that LLVM gives it.
enum class VectorUnits : std::uint8_t {
  as_modelled,
  of_128_bits,  // 256 bits take two turns.
  of_512_bits,  // 512 bits cost what 256 do.
};

/// Everything that is known of one core beyond LLVM's tables.
class Corrections {
 public:
  Corrections(std::string_view cpu_name, std::string_view model_name);

  const FrontEnd& front_end() const { return front_end_; }
  VectorUnits vector_units() const { return vector_units_; }
  /// A pattern for the opcodes that take turns on one unit between the halves of a vector.
  const char* lane_crossing_opcodes() const { return lane_crossing_opcodes_; }
  /// A pattern for the conversions whose load fills both halves, so that they do half the work in the tables.
  const char* widening_load_opcodes() const { return widening_load_opcodes_; }
  const Correction& operator[](CostClass of) const {
    return table_[static_cast<std::size_t>(of.kind)][width_index(of.bits)];
  }
  Correction& operator[](CostClass of) {
    return table_[static_cast<std::size_t>(of.kind)][width_index(of.bits)];
  }

 private:
  FrontEnd front_end_;
  VectorUnits vector_units_ = VectorUnits::as_modelled;
  const char* lane_crossing_opcodes_ = "";
  const char* widening_load_opcodes_ = "";
  std::array<std::array<Correction, class_widths.size()>, kind_count> table_;
};

}  // namespace loopglass::machine
