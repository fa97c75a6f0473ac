#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/profile_builder/recording_index.h"

// The sampled code, decoded: which function and which loop each site lies in.
namespace loopglass::profile {

/// The smallest part that time is given to: a loop's own blocks, or a function's code outside loops.
using PartId = std::uint32_t;
using SampledFunctionId = std::uint32_t;

/// A function that the recordings name, or all the unknown code of one module.
struct SampledFunction {
  ModuleId module = 0;
  Category category = Category::other;
  std::shared_ptr<FunctionCode> code;  // Null for unknown code.
  PartId first_part = 0;               // Its code outside loops; its loops follow.
  std::string generated_name;          // Of a function that the program made as it ran.

  std::size_t loop_count() const { return code ? code->flow.forest.loops.size() : 0; }
  PartId part_of(flow::LoopId loop) const { return first_part + 1 + loop; }
};

struct Site {
  SampledFunctionId function = 0;
  PartId part = 0;
  LinkAddress address;
  std::optional<std::uint32_t> instruction;
};

struct MappedModule {
  ModuleRole role;
  std::shared_ptr<ModuleCode> code;  // Null if it cannot be read.
  std::string problem;               // Then why not.
};

struct CodeMap {
  std::vector<MappedModule> modules;  // As RecordingIndex::modules.
  std::vector<SampledFunction> functions;
  std::vector<Site> sites;
  std::vector<SampledFunctionId> function_of_part;

  const SampledFunction& function_at(SiteId site) const { return functions[sites[site].function]; }
  /// The innermost loop of its function that holds the site.
  std::optional<flow::LoopId> loop_at(SiteId site) const;
};

/// Gives each module's CPU; never null.
using CpuOfHost = std::function<std::shared_ptr<const machine::Cpu>(const experiment::Host&)>;

/// With an empty `cpu_of`, functions are only told apart: not decoded, and so without loops.
CodeMap map_code(const experiment::Experiment& experiment, const RecordingIndex& index,
                 const CpuOfHost& cpu_of);

}  // namespace loopglass::profile
