#include "machine/cost.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace loopglass::machine {
namespace {

constexpr std::array kind_names{"other",
                                "integer_move",
                                "integer_alu",
                                "integer_multiply",
                                "divide_i32",
                                "divide_i64",
                                "vector_move",
                                "vector_alu",
                                "vector_multiply",
                                "shuffle",
                                "fp_compare",
                                "fp_add",
                                "fp_multiply",
                                "fp_fused",
                                "divide_f32",
                                "divide_f64",
                                "root_f32",
                                "root_f64",
                                "gather_32",
                                "gather_64",
                                "scatter_32",
                                "scatter_64",
                                "x87_move",
                                "x87_exchange",
                                "x87_add",
                                "x87_multiply",
                                "x87_divide",
                                "x87_root",
                                "x87_extended_load",
                                "x87_extended_store",
                                "atomic",
                                "integer_load",
                                "vector_load",
                                "integer_store",
                                "vector_store",
                                "access",
                                "store_access",
                                "store_beside_fused",
                                "indexed_load",
                                "integer_forwarding",
                                "stack_forwarding",
                                "vector_forwarding",
                                "failed_forwarding",
                                "taken_branch",
                                "issue"};
static_assert(kind_names.size() == kind_count);

}  // namespace

std::string name_of(CostClass cost_class) {
  return fmt::format("{}.{}", kind_names[static_cast<std::size_t>(cost_class.kind)], cost_class.bits);
}

bool uses_divider(Kind kind) {
  using enum Kind;
  constexpr std::array kinds{divide_i32, divide_i64, divide_f32, divide_f64,
                             root_f32,   root_f64,   x87_divide, x87_root};
  return std::ranges::find(kinds, kind) != kinds.end();
}

double throughput_cycles(const std::vector<PortUse>& uses) {
  double busiest = 0;
  for (const PortUse& group : uses) {
    double cycles = 0;
    for (const PortUse& use : uses)
      if ((use.ports & ~group.ports) == 0) cycles += use.cycles;
    busiest = std::max(busiest, cycles / std::popcount(group.ports));
  }
  return busiest;
}

}  // namespace loopglass::machine
