#include "collect/import/perf_timing.h"
#include "fuzzer.h"

using namespace loopglass;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const import::PerfFile file({data, size}, "perf.data");
  const import::PerfTiming timing = import::survey_timing(file, "perf.data");
  testing::require(timing.hz > 0 && timing.begin_ns <= timing.end_ns);
  file.for_each_observation([&](const sample::Observation& observation, std::size_t event) {
    testing::require(timing.uses.at(event).metric < timing.metrics.size());
    if (const auto* sample = std::get_if<sample::SampleTaken>(&observation.what))
      timing.uses[event].weight(sample->weight);
  });
  return 0;
} catch (const Error&) {
  return 0;
}
