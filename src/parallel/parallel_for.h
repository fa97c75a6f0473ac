#pragma once

#include <cstddef>
#include <functional>

namespace loopglass {

/// Calls `work` once for each index below `count`, on all cores, and passes on the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

unsigned worker_count();

}  // namespace loopglass
