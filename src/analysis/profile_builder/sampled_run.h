#pragma once

#include "analysis/profile_builder/stacks.h"
#include "analysis/profile_builder/timing_builder.h"

namespace loopglass::profile {

/// All that the samples say, joined to the code. Each member is made from those above it, and none changes
/// later.
struct SampledRun {
  /// Throws Error if the options leave nothing of the run.
  SampledRun(const experiment::Experiment& experiment, const RecordingIndex& recordings,
             const CpuOfHost& cpu_of, const Options& options);
  SampledRun(const SampledRun&) = delete;
  SampledRun& operator=(const SampledRun&) = delete;

  const RecordingIndex& index;
  const TimeWindows windows;
  const CodeMap map;
  const SampleSums sums;
  const TimingBuilder timings;
  const Stacks stacks;
};

}  // namespace loopglass::profile
