#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace loopglass::machine {

/// Instructions that cost the same at one width, and a few other things that take cycles.
enum class Kind : std::uint8_t {
  other,
  integer_move,
  integer_alu,
  integer_multiply,
  divide_i32,
  divide_i64,
  vector_move,
  vector_alu,
  vector_multiply,
  shuffle,
  fp_compare,  // Minimum and maximum too.
  fp_add,
  fp_multiply,
  fp_fused,
  divide_f32,
  divide_f64,
  root_f32,
  root_f64,
  gather_32,
  gather_64,
  scatter_32,
  scatter_64,
  x87_move,
  x87_exchange,
  x87_add,
  x87_multiply,
  x87_divide,
  x87_root,
  x87_extended_load,
  x87_extended_store,
  atomic,
  integer_load,
  vector_load,
  integer_store,
  vector_store,
  // Not instructions:
  access,              // Any load.
  store_access,        // Any store, on the same units.
  store_beside_fused,  // What a vector store takes from the register ports of multiply-adds.
  indexed_load,        // The extra latency of an index.
  integer_forwarding,  // From a store to a load of the same bytes.
  stack_forwarding,    // The same for an integer in a stack slot, which some cores rename.
  vector_forwarding,
  failed_forwarding,  // To a load that needs more bytes than the store wrote.
  taken_branch,
  issue,  // One slot of the front end.
};
inline constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::issue) + 1;

inline constexpr unsigned scalar_bits = 64;
inline constexpr std::array<unsigned, 4> class_widths{scalar_bits, 128, 256, 512};

/// The place in class_widths of the narrowest that holds `bits`, or of the widest.
constexpr std::size_t width_index(unsigned bits) {
  std::size_t index = 0;
  while (index + 1 < class_widths.size() && class_widths[index] < bits) ++index;
  return index;
}

struct CostClass {
  Kind kind = Kind::other;
  unsigned bits = scalar_bits;  // Of the vector.
};

/// "fp_add.256", as a Calibration names it.
std::string name_of(CostClass cost_class);
bool uses_divider(Kind kind);

/// A bit for each of a Cpu's ports.
using PortSet = std::uint64_t;

/// Cycles of work that any of these ports can take.
struct PortUse {
  PortSet ports = 0;
  double cycles = 0;
};

/// What one instruction costs, in core cycles, with its data in L1.
struct Cost {
  Kind kind = Kind::other;
  double slots = 1;         // Of the front end.
  double latency = 0;       // From an operand in a register, or already loaded, to the result.
  double load_latency = 0;  // From the address to the loaded operand.
  /// From the addend of a multiply-add, where the one before it can pass that on late.
  std::optional<double> accumulator_latency;
  bool fuses_with_branch = false;  // With a conditional branch after it, it costs nothing of its own.
  std::vector<PortUse> work;
  std::vector<PortUse> memory;
};

/// Cycles between two such instructions that do not depend on each other.
double throughput_cycles(const std::vector<PortUse>& uses);

}  // namespace loopglass::machine
