#include "collect/count/x86/survey.h"

#include <algorithm>
#include <ranges>

#include "support/error.h"

namespace loopglass::count::x86 {
namespace {

using isa::Control;

/// Each indirect jump takes a table with an entry for each byte of the function.
constexpr std::uint64_t max_table_entries = 1 << 20;

std::vector<Encoding> read_encodings(const flow::Graph& graph) {
  std::vector<Encoding> encodings;
  LinkAddress end;
  for (const isa::Instruction& instruction : graph.instructions) {
    const std::uint64_t address = instruction.address.value;
    const auto encoding = read_encoding(instruction.bytes, instruction.address);
    if (!encoding || encoding->length != instruction.bytes.size())
      fail("Its instruction at {:#x} is too new to be moved.", address);
    if (!encoding->hazard.empty()) fail("It {} (at {:#x}).", encoding->hazard, address);
    if (instruction.address < end) fail("Its instructions overlap at {:#x}.", address);
    end = instruction.end();
    encodings.push_back(*encoding);
  }
  return encodings;
}

void check_table_sizes(const binary::Function& function, const flow::Graph& graph) {
  const auto jumps =
      std::ranges::count(graph.instructions, Control::indirect_jump, &isa::Instruction::control);
  std::uint64_t bytes = 0;
  for (const AddressRange& range : function.ranges) bytes += range.size();
  if (jumps * bytes > max_table_entries) fail("It has too many indirect jumps ({}) for its size.", jumps);
}

void check_calls_return_in_place(const binary::Module& module, const flow::Graph& graph) {
  for (const isa::Instruction& instruction : graph.instructions)
    if (instruction.control == Control::call &&
        module.callee_symbol(instruction.target).starts_with("__morestack"))
      fail("It was built with -fsplit-stack, whose calls return to other places.");
}

/// The copy has no unwind tables. It needs none as long as only calls throw, since they stay where they were.
void check_only_calls_throw(const flow::Graph& graph, const binary::LandingPad& landing) {
  auto next =
      std::ranges::lower_bound(graph.instructions, landing.calls.begin + 1, {}, &isa::Instruction::end);
  bool accesses_memory = false;
  for (; next != graph.instructions.end() && next->address < landing.calls.end; ++next) {
    if (next->is_call()) return;
    accesses_memory |= next->access.has_value() || next->operation == isa::Operation::divide;
  }
  if (accesses_memory) fail("It catches exceptions that signals raise, as with -fnon-call-exceptions.");
}

/// The calling convention leaves the flags undefined at calls, tail calls and returns.
Flags live_on_leaving(const binary::Module& module, const isa::Instruction& last, bool taken) {
  if (last.is_call() || last.control == Control::ret || last.control == Control::indirect_jump) return 0;
  const binary::Function* callee = taken ? module.function_at(last.target) : nullptr;
  // Code without a name may be a cold part of this function.
  const bool is_tail_call =
      callee && callee->entry == last.target && callee->kind != binary::FunctionKind::unnamed;
  return is_tail_call ? 0 : status_flags;
}

void find_live_flags(const binary::Module& module, Survey& survey) {
  const Routes& routes = survey.routes;
  survey.live_before.resize(survey.encodings.size());
  survey.live_on_arc.resize(routes.arcs.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (const Piece& piece : routes.pieces | std::views::reverse) {
      Flags live = 0;
      const auto add_exit = [&](ArcId arc) {
        const auto to = routes.destination_of(arc);
        survey.live_on_arc[arc] =
            to ? survey.live_before[routes.pieces[*to].first]
               : live_on_leaving(module, survey.instruction(piece.last), arc == piece.taken);
        live |= survey.live_on_arc[arc];
      };
      if (piece.taken) add_exit(*piece.taken);
      if (piece.onward) add_exit(*piece.onward);
      std::ranges::for_each(piece.switched, add_exit);
      for (std::uint32_t i = piece.last + 1; i-- > piece.first;) {
        live = (live & ~survey.encodings[i].flags_overwritten) | survey.encodings[i].flags_read;
        changed |= live != survey.live_before[i];
        survey.live_before[i] = live;
      }
    }
  }
}

}  // namespace

Survey survey_function(const binary::Module& module, const binary::Function& function, const WaysIn& ways_in,
                       const isa::Decoder& decoder) {
  if (function.kind == binary::FunctionKind::stub)
    fail("It is the linker's stub, which only jumps to a function.");
  if (!ways_in.hazard.empty()) fail("{}", ways_in.hazard);
  Survey survey{.function = &function, .flow = flow::recover_flow(module, function, decoder)};
  const flow::Graph& graph = survey.flow.graph;
  if (!graph.problem.empty()) fail("{}", graph.problem);
  survey.encodings = read_encodings(graph);
  check_table_sizes(function, graph);
  check_calls_return_in_place(module, graph);

  std::vector<Entrance> entrances = ways_in.entrances;
  const bool is_named = function.kind == binary::FunctionKind::named;
  entrances.push_back({function.entry, is_named ? Door::by_call : Door::by_jump});
  for (const binary::LandingPad& landing : module.landing_pads(function)) {
    check_only_calls_throw(graph, landing);
    entrances.push_back({landing.pad, Door::by_call});
  }
  survey.routes = find_routes(graph, function.ranges, entrances);
  find_live_flags(module, survey);
  return survey;
}

}  // namespace loopglass::count::x86
