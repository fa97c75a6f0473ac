#pragma once

#include <optional>

#include "collect/count/x86/survey.h"

namespace loopglass::count::x86 {

/// A register that a loop of one piece moves by a constant. Such a loop needs no code inside it: the register
/// is subtracted from the counter on the way in, and added on the way out.
struct Induction {
  isa::Register reg = isa::no_register;
  std::int32_t step = 0;
};

std::optional<Induction> find_induction(const Survey& survey, PieceId piece);

/// The first instruction of the piece before which counting is cheap.
std::optional<std::uint32_t> cheap_place_in(const Survey& survey, const Piece& piece);

/// Puts counters on the arcs that are likely to cost the least.
void choose_counters(Survey& survey, CounterId& next);

}  // namespace loopglass::count::x86
