#pragma once

#include "advice/hot_code.h"

// What a change does to the cycles of an iteration while its data are in L1.
namespace loopglass::advice {

struct CoreChange {
  pipeline::LoopChange loop;
  bool native_cpu = false;                // Code for any x86-64 gets fused multiply-adds and three operands.
  bool values_stay_in_registers = false;  // None is copied, and constants are loaded before the loop.
  /// It is short, and merges into the loop around it: it has no branch of its own, and its chains overlap.
  bool unrolled_away = false;
};

/// Cycles of the code as it is, with what the vectors that straddle cache lines add to the cycle model's.
double core_cycles_of(const HotCode& code);

/// Cycles of the changed code for the work of one present iteration, remainder included.
double core_cycles_if(const HotCode& code, const CoreChange& change);

/// The same, where the change also turns its main path into `path`.
double core_cycles_if(const HotCode& code, const CoreChange& change,
                      std::span<const isa::Instruction* const> path);

/// Vectorized as a compiler would, for this CPU at its full width.
CoreChange vectorized_for_this_cpu(const HotCode& code);

/// Vectorized if the compiler, with its present flags, would do so once nothing else were in the way.
CoreChange vectorized_by_present_flags(const HotCode& code);

/// Whether it works on many fields of each record, which no compiler turns into vectors with a gain.
bool steps_over_records(const HotCode& code);

/// Whether nothing in the code forbids running its iterations side by side, calls apart.
bool iterations_are_independent(const HotCode& code);

}  // namespace loopglass::advice
