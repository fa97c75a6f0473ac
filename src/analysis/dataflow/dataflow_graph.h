#pragma once

#include <span>
#include <vector>

#include "code/flow/inductions.h"

namespace loopglass::dataflow {

/// A result that a later instruction of a path waits for.
struct Edge {
  enum class Through : std::uint8_t {
    operand,
    addend,  // Of a multiply-add.
    address,
    memory,   // From a store to a load of the same bytes.
    overlap,  // From a store to a load that needs other bytes too.
    step,     // To the stepping of a base register, which does not wait for the access.
  };

  std::uint32_t from = 0;  // Results: each instruction has two, its stepped base register and then the rest.
  std::uint32_t to = 0;
  std::uint16_t iterations = 0;  // How much earlier `from` ran.
  Through through = Through::operand;

  std::uint32_t producer() const { return from / 2; }
  std::uint32_t consumer() const { return to / 2; }
  bool is_through_memory() const { return through == Through::memory || through == Through::overlap; }
};

/// For each load that reads what the path stored, the latest such store. In the order of the loads.
std::vector<Edge> find_store_to_load_edges(std::span<const isa::Instruction* const> path,
                                           std::span<const flow::AffineAccess> motions);

/// Whether it only renames two x87 registers.
bool is_x87_exchange(const isa::Instruction& instruction);

/// The edges of a path that repeats, in the order of their consumers.
std::vector<Edge> build_dataflow_graph(std::span<const isa::Instruction* const> path,
                                       std::span<const flow::AffineAccess> motions,
                                       const isa::Convention& convention);

}  // namespace loopglass::dataflow
