#include "analysis/dataflow/dataflow_graph.h"

#include <algorithm>
#include <optional>

#include "analysis/dataflow/streams.h"

namespace loopglass::dataflow {
namespace {

using Through = Edge::Through;
using Path = std::span<const isa::Instruction* const>;

/// A store from longer ago has finished before the load starts.
constexpr std::int64_t farthest_iterations = 32;
/// Where only a run can tell the step, each distance must be tried.
constexpr std::int64_t farthest_with_unknown_step = 4;

/// In a very long body, a store before these has long reached the cache. This also bounds the work.
constexpr std::size_t most_recent_stores = 512;

struct MemoryOperand {
  const flow::AffineAccess* motion;
  std::int64_t size_bytes;
};

struct Overlap {
  std::int64_t iterations = 0;
  bool covers_load = false;
};

/// The latest run of the store that wrote some of the bytes that the load reads.
std::optional<Overlap> overlap_of(MemoryOperand store, MemoryOperand load) {
  const flow::Value step = load.motion->step;
  const flow::Value gap = store.motion->address - load.motion->address;
  std::int64_t first = store.motion->position < load.motion->position ? 0 : 1;
  std::int64_t last = farthest_with_unknown_step;
  if (load.motion->is_indirect || store.motion->is_indirect) {
    last = 0;
  } else if (step != store.motion->step || (step.is_known() && !gap.is_known())) {
    return std::nullopt;
  } else if (step.is_known()) {
    last = step.number == 0 ? first : farthest_iterations;
  }
  for (std::int64_t iterations = first; iterations <= last; ++iterations) {
    const flow::Value offset = gap - flow::known(iterations) * step;
    if (!offset.is_known()) continue;
    const std::int64_t bytes = offset.as_signed();
    if (share_bytes(bytes, store.size_bytes, load.size_bytes))
      return Overlap{iterations, bytes <= 0 && bytes + store.size_bytes >= load.size_bytes};
    const bool moves_away = (bytes < 0) == (step.as_signed() > 0);
    if (moves_away) break;
  }
  return std::nullopt;
}

/// The result that each register holds as a path runs.
class Producers {
 public:
  explicit Producers(const isa::Convention& convention) : convention_(convention) {}

  void start_next_iteration() {
    for (Producer& producer : producers_) producer.iterations = 1;
  }

  void link(isa::Register reg, std::uint32_t to, Through through, std::vector<Edge>& found) const {
    if (reg < isa::register_count && producers_[reg].result != none)
      found.push_back({producers_[reg].result, to, producers_[reg].iterations, through});
  }

  void run(const isa::Instruction& instruction, std::uint32_t position);

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  struct Producer {
    std::uint32_t result = none;
    std::uint16_t iterations = 0;
  };

  void run_x87(const isa::Instruction& instruction, std::uint32_t position);

  const isa::Convention& convention_;
  std::array<Producer, isa::register_count> producers_;
};

/// Its registers are a stack, and are named from the top.
void Producers::run_x87(const isa::Instruction& instruction, std::uint32_t position) {
  const auto stack = std::span(producers_).subspan(isa::first_x87_register, 8);
  if (instruction.x87_push > 0) std::ranges::rotate(stack, stack.end() - 1);
  const bool exchanges = is_x87_exchange(instruction);
  instruction.writes.for_each([&](isa::Register reg) {
    if (!exchanges) producers_[reg] = {2 * position + 1};
    if (exchanges && isa::is_x87(reg)) std::swap(stack[0], producers_[reg]);
  });
  if (instruction.x87_push < 0) std::ranges::rotate(stack, stack.begin() - instruction.x87_push);
}

void Producers::run(const isa::Instruction& instruction, std::uint32_t position) {
  if (instruction.is_call())
    return convention_.clobbered_by(instruction).for_each([&](isa::Register reg) { producers_[reg] = {}; });
  if (instruction.extension == isa::Extension::x87) return run_x87(instruction, position);
  instruction.writes.for_each([&](isa::Register reg) { producers_[reg] = {2 * position + 1}; });
  if (const isa::Register stepped = stepped_base(instruction); stepped != isa::no_register)
    producers_[stepped] = {2 * position};
  // The front end keeps the stack pointer by itself.
  if (instruction.operation == isa::Operation::stack) producers_[convention_.stack_pointer] = {};
}

void link_registers(const isa::Instruction& instruction, std::uint32_t position, const Producers& producers,
                    std::vector<Edge>& found) {
  const std::uint32_t result = 2 * position + 1;
  isa::RegisterSet operands = instruction.reads;
  if (const auto& access = instruction.access; access && (access->loads || access->stores)) {
    producers.link(stepped_base(instruction), 2 * position, Through::step, found);
    for (const isa::Register reg : {access->base, access->index}) {
      if (access->loads) producers.link(reg, result, Through::address, found);
      if (access->loads) operands.erase(reg);
    }
  }
  operands.for_each([&](isa::Register reg) {
    const bool is_addend =
        instruction.operation == isa::Operation::fused_multiply_add && reg == instruction.key_source;
    producers.link(reg, result, is_addend ? Through::addend : Through::operand, found);
  });
}

}  // namespace

std::vector<Edge> find_store_to_load_edges(Path path, std::span<const flow::AffineAccess> motions) {
  std::vector<MemoryOperand> stores;
  for (const flow::AffineAccess& motion : motions)
    if (const auto& access = *path[motion.position]->access; access.stores)
      stores.push_back({&motion, access.size_bytes});
  std::vector<Edge> found;
  for (const flow::AffineAccess& motion : motions) {
    const isa::Access& access = *path[motion.position]->access;
    if (!access.loads) continue;
    std::optional<Edge> latest;
    auto next = std::ranges::lower_bound(stores, motion.position, {},
                                         [](MemoryOperand store) { return store.motion->position; });
    for (std::size_t left = std::min(stores.size(), most_recent_stores); left > 0; --left) {
      if (next == stores.begin()) next = stores.end();
      const MemoryOperand store = *--next;
      const auto overlap = overlap_of(store, {&motion, access.size_bytes});
      if (!overlap) continue;
      if (latest && (overlap->iterations != latest->iterations ? overlap->iterations > latest->iterations
                                                               : store.motion->position < latest->producer()))
        continue;
      latest = {2 * store.motion->position + 1, 2 * motion.position + 1,
                static_cast<std::uint16_t>(overlap->iterations),
                overlap->covers_load ? Through::memory : Through::overlap};
    }
    if (latest) found.push_back(*latest);
  }
  return found;
}

bool is_x87_exchange(const isa::Instruction& instruction) {
  if (instruction.extension != isa::Extension::x87 || instruction.operation != isa::Operation::move)
    return false;
  int written = 0;
  instruction.writes.for_each([&](isa::Register reg) { written += isa::is_x87(reg) ? 1 : 0; });
  return written == 2;
}

std::vector<Edge> build_dataflow_graph(Path path, std::span<const flow::AffineAccess> motions,
                                       const isa::Convention& convention) {
  Producers producers(convention);
  for (std::uint32_t position = 0; position < path.size(); ++position)
    producers.run(*path[position], position);
  producers.start_next_iteration();

  const std::vector<Edge> loads = find_store_to_load_edges(path, motions);
  auto next_load = loads.begin();
  std::vector<Edge> found;
  found.reserve(3 * path.size());
  for (std::uint32_t position = 0; position < path.size(); ++position) {
    const isa::Instruction& instruction = *path[position];
    if (instruction.control == isa::Control::next && !is_x87_exchange(instruction))
      link_registers(instruction, position, producers, found);
    if (next_load != loads.end() && next_load->consumer() == position) found.push_back(*next_load++);
    producers.run(instruction, position);
  }
  return found;
}

}  // namespace loopglass::dataflow
