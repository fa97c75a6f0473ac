#include "code/flow/inductions.h"

#include <algorithm>

namespace loopglass::flow {
namespace {

bool touches_memory(const isa::Instruction* instruction) {
  return instruction->access && (instruction->access->loads || instruction->access->stores);
}

/// Vectors are costly to remember, and nearly all are stored to arrays, so the first iteration forgets them.
bool stores_a_vector(const isa::Access& access) {
  return !access.loads && access.size_bytes > sizeof(std::uint64_t);
}

auto forgetting_in(Evaluator& evaluator) {
  return [&evaluator](const Clobber& clobber) { evaluator.forget(clobber); };
}

}  // namespace

void follow(Route route, std::size_t first, std::size_t last, Evaluator& evaluator) {
  walk(route, first, last, forgetting_in(evaluator),
       [&](std::uint32_t position) { evaluator.run(*route.instructions[position]); });
}

void follow(Route route, Evaluator& evaluator) { follow(route, 0, route.instructions.size(), evaluator); }

void trace_iteration(Route path, Evaluator& evaluator, std::vector<AffineAccess>& motions) {
  const bool is_first = motions.empty();
  if (is_first) motions.resize(std::ranges::count_if(path.instructions, touches_memory));
  auto motion = motions.begin();
  walk(path, 0, path.instructions.size(), forgetting_in(evaluator), [&](std::uint32_t position) {
    const isa::Instruction& instruction = *path.instructions[position];
    if (!touches_memory(&instruction)) return evaluator.run(instruction, {}, false);
    const isa::Access& access = *instruction.access;
    const Value address = evaluator.address_of(access);
    const Value step = is_first ? Value{} : address - motion->address;
    const bool from_data = evaluator.holds_data(access.base) || evaluator.holds_data(access.index);
    const bool has_lanes = isa::is_vector(access.base) || isa::is_vector(access.index);
    *motion = {position, address, step, has_lanes || (from_data && !step.is_known())};
    evaluator.run(instruction, address, (is_first && stores_a_vector(access)) || !motion->is_fixed());
    ++motion;
  });
}

std::vector<AffineAccess> trace_accesses(Route path, const isa::Convention& convention) {
  std::vector<AffineAccess> motions;
  if (std::ranges::none_of(path.instructions, touches_memory)) return motions;
  Evaluator evaluator(convention);
  trace_iteration(path, evaluator, motions);
  trace_iteration(path, evaluator, motions);
  // A step may be unknown only because a value from before the loop had yet to be replaced, and may seem
  // known only because a vector of counters was forgotten.
  const auto is_unsettled = [&](const AffineAccess& motion) {
    return !motion.step.is_known() ||
           (motion.is_fixed() && stores_a_vector(*path.instructions[motion.position]->access));
  };
  if (std::ranges::any_of(motions, is_unsettled)) trace_iteration(path, evaluator, motions);
  return motions;
}

}  // namespace loopglass::flow
