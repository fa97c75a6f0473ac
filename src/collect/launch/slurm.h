#pragma once

#include <cstdint>
#include <optional>

#include "collect/launch/environment.h"

// Where Slurm's variables need more than reading.
namespace loopglass::launch::slurm {

/// A batch script or an interactive shell has SLURM_PROCID=0 too, but what it starts is no rank.
bool is_shell(const Environment& environment);

/// This node's share of a layout such as "1,128(x3)".
std::optional<std::uint32_t> ranks_on_node(const Environment& environment);

/// A job that is requeued keeps its id, and counts its restarts.
std::uint32_t restart_count(const Environment& environment);

}  // namespace loopglass::launch::slurm
