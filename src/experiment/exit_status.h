#pragma once

namespace loopglass::experiment {

/// In Totals::exit_status: the run ended, but the tool that recorded it did not note how.
inline constexpr int unknown_exit_status = -1;

}  // namespace loopglass::experiment
