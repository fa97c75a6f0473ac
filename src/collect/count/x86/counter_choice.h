#pragma once

#include <optional>

#include "collect/count/x86/function_analysis.h"

namespace loopglass::count::x86 {

/// A register that a loop of one sub-block moves by a constant. Such a loop needs no code inside it: the
/// register is subtracted from the counter on the way in, and added on the way out.
struct Induction {
  isa::Register reg = isa::no_register;
  std::int32_t step = 0;
};

std::optional<Induction> find_induction(const FunctionAnalysis& analysis, SubBlockId sub_block);

/// The first instruction of the sub-block before which counting is cheap.
std::optional<std::uint32_t> cheap_counting_point(const FunctionAnalysis& analysis,
                                                  const SubBlock& sub_block);

/// Puts counters on the arcs that are likely to cost the least.
void choose_counters(FunctionAnalysis& analysis, CounterId& next);

}  // namespace loopglass::count::x86
