#pragma once

#include "analysis/dataflow/streams.h"
#include "analysis/observed/snapshots.h"

namespace loopglass::observed {

/// Works out what a loop did from its snapshots, by running its instructions on from each.
class Observer {
 public:
  /// All three must outlive it.
  Observer(const Subject& subject, const flow::Region& region, const isa::Convention& convention);

  /// Gives the streams whose step the code does not tell the one that they typically had.
  void reveal_steps(dataflow::PathStreams& streams) const;
  Observed observe(const dataflow::PathStreams& main_path) const;

 private:
  const Subject& subject_;
  const flow::Region& region_;
  const isa::Convention& convention_;
  LoopSnapshots snapshots_;
};

}  // namespace loopglass::observed
