#pragma once

#include <memory>
#include <string>
#include <vector>

#include "code/binary/debug_info.h"
#include "code/flow/function_flow.h"
#include "machine/cpu.h"

namespace loopglass::profile {

/// One build of an executable or library, opened for analysis.
struct ModuleCode {
  std::unique_ptr<binary::Module> elf;
  std::unique_ptr<binary::DebugInfo> debug;
  std::shared_ptr<const isa::Decoder> decoder;
  std::shared_ptr<const machine::Cpu> cpu;  // The one that its figures are for.
};

/// A decoded function, and what the run showed of each instruction.
struct FunctionCode {
  std::shared_ptr<const ModuleCode> module;
  const binary::Function* function = nullptr;
  flow::FunctionFlow flow;
  std::vector<double> instruction_time_s;   // By instruction; empty without a run.
  std::vector<std::uint64_t> block_counts;  // By block; empty unless it was counted.
};

}  // namespace loopglass::profile
