#pragma once

#include "analysis/model/core_cycles.h"
#include "analysis/model/forecast.h"

// The cycles that the work of one present iteration takes after each kind of change. A change's speedup is
// `Forecast::speedup` of these, and of nothing else.
namespace loopglass::model {

/// The same source and data, compiled otherwise.
CycleBreakdown after_rebuild(const Forecast& before, const Rebuild& rebuild);
/// From -O0 to -O2. `vector_bits` is 0 if the compiler will leave it scalar.
CycleBreakdown after_optimization(const Forecast& before, unsigned vector_bits);
/// The value that its longest chain carries through memory stays in a register.
CycleBreakdown after_scalar_replacement(const Forecast& before);
/// These divisions become multiplications, or for integers a stepped quotient and remainder.
CycleBreakdown after_strength_reduction(const Forecast& before, std::span<const LinkAddress> divisions,
                                        bool are_integer);
/// Every stream is contiguous, by interchange or by a structure of arrays, and the footprint shrinks to that
/// share.
CycleBreakdown after_unit_strides(const Forecast& before, Rebuild rebuild, double footprint_share);
/// Its strided streams are walked in tiles.
CycleBreakdown after_tiling(const Forecast& before);
/// The data that its nest reads again are still in L2.
CycleBreakdown after_cache_blocking(const Forecast& before);
/// Its indices are in perfect order.
CycleBreakdown after_sorting(const Forecast& before);
/// It is split into loops that need no spills.
CycleBreakdown after_fission(const Forecast& before);
/// Both sides of each branch are computed, and one result is selected.
CycleBreakdown after_if_conversion(const Forecast& before, const Rebuild& rebuild);
CycleBreakdown after_single_precision(const Forecast& before);
CycleBreakdown after_simpler_indices(const Forecast& before);
/// Its own control, or that of a loop within it, is unrolled away. With `vector_bits`, the loop that is then
/// innermost is vectorized.
CycleBreakdown after_full_unrolling(const Forecast& before, unsigned vector_bits);
/// It only sets up an inner loop, which is unrolled away.
CycleBreakdown after_less_setup(const Forecast& before);
CycleBreakdown after_parallelization(const Forecast& before, unsigned threads);

}  // namespace loopglass::model
