#pragma once

#include "collect/import/perf_file.h"
#include "experiment/recording.h"

namespace loopglass::import {

/// The machine that the file was recorded on. Its cpu and cpuinfo are both empty if the CPU is unknown.
/// `host_cpu` is LLVM's name for this machine's CPU.
experiment::Host recorded_host(const PerfFacts& facts, Architecture architecture,
                               const std::string& host_cpu);

}  // namespace loopglass::import
