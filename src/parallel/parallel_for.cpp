#include "parallel/parallel_for.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>

namespace loopglass {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) return work(0);
  // Items differ in cost a thousandfold, so each is a task of its own.
  tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner());
}

unsigned worker_count() { return tbb::info::default_concurrency(); }

}  // namespace loopglass
