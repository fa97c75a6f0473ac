#pragma once

#include <deque>
#include <vector>

#include "analysis/observed/observed.h"
#include "code/flow/paths.h"

namespace loopglass::observed {

/// A snapshot, run on to the start of the loop's next iteration.
struct Resumed {
  const Snapshot* snapshot = nullptr;
  flow::Evaluator evaluator;
};

/// The snapshots that tell of one loop, thinned to bound the work.
struct LoopSnapshots {
  std::vector<Resumed> inside;            // Of all threads.
  std::vector<Resumed> one_thread;        // Those inside, of the thread that has the most.
  std::vector<Resumed> for_steps;         // A few. With no stack inside, also some from the enclosing loop.
  std::deque<RegisterState> lent_states;  // Some evaluators point into them.
  std::uint32_t count = 0;                // Inside, before thinning.
};

LoopSnapshots resume_snapshots(const Subject& subject, const flow::Region& region,
                               const isa::Convention& convention);

}  // namespace loopglass::observed
