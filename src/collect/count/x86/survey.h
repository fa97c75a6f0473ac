#pragma once

#include <vector>

#include "code/binary/module.h"
#include "code/flow/function_flow.h"
#include "collect/count/routes.h"
#include "collect/count/x86/encoding.h"
#include "collect/count/x86/module_scan.h"

namespace loopglass::count::x86 {

/// All that is known of a function that can be copied.
struct Survey {
  const binary::Function* function = nullptr;
  flow::FunctionFlow flow;
  Routes routes;
  std::vector<Encoding> encodings;  // By instruction.
  std::vector<Flags> live_before;   // By instruction.
  std::vector<Flags> live_on_arc;

  const isa::Instruction& instruction(std::uint32_t index) const { return flow.graph.instructions[index]; }
  LinkAddress address_of(const Piece& piece) const { return instruction(piece.first).address; }
  const Piece& entry_piece() const {
    return routes.pieces[routes.piece_of(flow.graph.instruction_at(function->entry).value())];
  }
};

/// Throws Error, with the reason, if the function cannot be copied safely.
Survey survey_function(const binary::Module& module, const binary::Function& function, const WaysIn& ways_in,
                       const isa::Decoder& decoder);

}  // namespace loopglass::count::x86
