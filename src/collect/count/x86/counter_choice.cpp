#include "collect/count/x86/counter_choice.h"

#include <algorithm>

#include "collect/count/x86/probes.h"

namespace loopglass::count::x86 {
namespace {

constexpr isa::Register stack_pointer = 7;
constexpr double assumed_trips = 8;
// Costs, in plain increments.
constexpr double cost_with_live_flags = 5;
constexpr double cost_of_detour = 2;  // A taken branch is counted out of line.

std::optional<std::int32_t> constant_step(const isa::Assignment& assignment) {
  const bool adds_constant = assignment.form == isa::Assignment::Form::sum && assignment.bits == 64 &&
                             assignment.left.factor == 1 && !assignment.left.from_memory &&
                             assignment.left.reg == assignment.destination && assignment.right.factor == 0;
  const auto step = static_cast<std::int32_t>(assignment.constant);
  if (!adds_constant || step == 0 || step != assignment.constant) return std::nullopt;
  return step;
}

/// How often each piece may run, from its depth in loops. One arm of a branch runs half as often.
std::vector<double> guess_frequencies(const Survey& survey) {
  const flow::LoopForest& forest = survey.flow.forest;
  std::vector<double> frequencies;
  for (const Piece& piece : survey.routes.pieces) {
    double frequency = 1;
    for (auto loop = forest.innermost_loop_of[piece.block]; loop; loop = forest.loops[*loop].parent)
      frequency *= assumed_trips;
    const std::vector<flow::BlockId>& before = survey.flow.graph.blocks[piece.block].predecessors;
    if (before.size() == 1) frequency /= survey.flow.graph.blocks[before[0]].successors.size();
    frequencies.push_back(frequency);
  }
  return frequencies;
}

}  // namespace

std::optional<Induction> find_induction(const Survey& survey, PieceId id) {
  const Piece& piece = survey.routes.pieces[id];
  const bool loops = piece.taken && piece.onward && survey.routes.destination_of(*piece.taken) == id;
  if (!loops || survey.live_before[piece.first] != 0 || survey.live_on_arc[*piece.onward] != 0)
    return std::nullopt;

  const auto body =
      std::span(survey.flow.graph.instructions).subspan(piece.first, piece.last + 1 - piece.first);
  for (const isa::Instruction& instruction : body) {
    for (const isa::Assignment& assignment : instruction.assignments()) {
      const isa::Register reg = assignment.destination;
      const auto step = constant_step(assignment);
      const auto may_write = [&](const isa::Instruction& other) {
        return other.writes.contains(reg) || other.operation == isa::Operation::unknown;
      };
      if (step && reg < 16 && reg != stack_pointer && std::ranges::count_if(body, may_write) == 1)
        return Induction{reg, *step};
    }
  }
  return std::nullopt;
}

std::optional<std::uint32_t> cheap_place_in(const Survey& survey, const Piece& piece) {
  for (std::uint32_t i = piece.first; i <= piece.last; ++i)
    if (is_free_to_count(survey.live_before[i])) return i;
  return std::nullopt;
}

void choose_counters(Survey& survey, CounterId& next) {
  Routes& routes = survey.routes;
  const std::vector<double> frequencies = guess_frequencies(survey);
  std::vector<double> costs(routes.arcs.size());
  for (PieceId id = 0; id < routes.pieces.size(); ++id) {
    const Piece& piece = routes.pieces[id];
    const double exits = piece.switched.size() + (piece.taken && piece.onward ? 2 : 1);
    const auto set_cost = [&](ArcId arc, double extra) {
      const auto to = routes.destination_of(arc);
      const double frequency = std::min(frequencies[id] / exits, frequencies[to.value_or(id)]);
      costs[arc] =
          frequency * (extra + (is_free_to_count(survey.live_on_arc[arc]) ? 1 : cost_with_live_flags));
    };
    if (piece.taken) set_cost(*piece.taken, piece.onward ? cost_of_detour : 0);
    if (piece.onward) set_cost(*piece.onward, 0);
    for (const ArcId arc : piece.switched) set_cost(arc, 0);

    // At no cost, the body comes last and closes the cycle, so it is sure to get the counter.
    if (const auto induction = find_induction(survey, id))
      routes.arcs[piece.body].induction_step = induction->step;
    else
      costs[piece.body] = frequencies[id] * (cheap_place_in(survey, piece) ? 1 : cost_with_live_flags);
  }
  place_counters(routes.arcs, costs, next);
}

}  // namespace loopglass::count::x86
