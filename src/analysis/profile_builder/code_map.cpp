#include "analysis/profile_builder/code_map.h"

#include <algorithm>
#include <map>

#include "parallel/parallel_for.h"
#include "support/error.h"

namespace loopglass::profile {
namespace {

using experiment::ModuleKind;

MappedModule open_module(const experiment::Experiment& experiment, const IndexedModule& indexed,
                         bool program_is_system) {
  const experiment::Module& module = indexed.module;
  MappedModule mapped{.role = role_of_library(module.path, program_is_system)};
  if (indexed.is_executable) mapped.role = {Category::exe};
  if (module.kind == ModuleKind::vdso) mapped.role = {Category::system};
  if (module.kind == ModuleKind::anonymous) mapped.role = {Category::other};
  if (indexed.sites.empty() || module.kind == ModuleKind::kernel || module.kind == ModuleKind::anonymous)
    return mapped;

  const std::optional<experiment::ModuleFiles> files = experiment.find_module(module);
  if (!files) {
    mapped.problem = fmt::format(
        "The recorded build of {} is not in the experiment, and no longer at that path.", module.path);
    return mapped;
  }
  try {
    auto elf =
        std::make_unique<binary::Module>(files->elf, binary::ModuleOptions{module.path, files->debug_folder});
    mapped.role.holds_libc |= indexed.is_executable && elf->is_statically_linked();
    mapped.code = std::make_shared<ModuleCode>(ModuleCode{.elf = std::move(elf)});
  } catch (const Error& error) {
    mapped.problem = error.what();
  }
  return mapped;
}

/// A stripped libc leaves its internal functions unnamed, but they lie among the public ones of their kind.
Category category_of(const MappedModule& module, const binary::Function& function) {
  if (function.kind == binary::FunctionKind::stub) return module.role.category;
  if (!function.symbol.empty() || !module.role.holds_libc) return categorize(module.role, function.symbol);
  const std::span<const binary::Function> all = module.code->elf->functions();
  const auto is_named = [](const binary::Function& other) { return !other.symbol.empty(); };
  const auto here = all.begin() + (&function - all.data());
  const auto after = std::find_if(here, all.end(), is_named);
  const auto before = std::find_if(std::make_reverse_iterator(here), all.rend(), is_named);
  if (after == all.end() || before == all.rend()) return module.role.category;
  const Category next = categorize(module.role, after->symbol);
  const Category previous = categorize(module.role, before->symbol);
  // The allocator's internals come first in their object file, so only what follows them tells.
  return next == previous || next == Category::memory ? next : module.role.category;
}

/// Adds each function of the module that has a site, and returns them.
std::vector<const binary::Function*> add_functions(CodeMap& map, ModuleId id, const IndexedModule& indexed) {
  const MappedModule& module = map.modules[id];
  std::map<const binary::Function*, std::vector<SiteId>> sites_by_function;
  for (const auto& [offset, site] : indexed.sites) {
    const std::optional<LinkAddress> address =
        module.code ? module.code->elf->link_address(offset) : std::nullopt;
    map.sites[site].address = address.value_or(LinkAddress());
    sites_by_function[address ? module.code->elf->function_at(*address) : nullptr].push_back(site);
  }
  std::vector<const binary::Function*> functions;
  for (const auto& [function, sites] : sites_by_function) {
    for (const SiteId site : sites) map.sites[site].function = map.functions.size();
    SampledFunction& sampled =
        map.functions.emplace_back(SampledFunction{.module = id, .category = module.role.category});
    if (function == nullptr) continue;
    sampled.category = category_of(module, *function);
    sampled.code = std::make_shared<FunctionCode>(FunctionCode{.module = module.code, .function = function});
    functions.push_back(function);
  }
  for (const auto& [name, site] : indexed.generated_functions) {
    map.sites[site].function = map.functions.size();
    map.functions.push_back({.module = id, .category = module.role.category, .generated_name = name});
  }
  return functions;
}

void decode(CodeMap& map, const RecordingIndex& index,
            std::vector<std::vector<const binary::Function*>> functions, const CpuOfHost& cpu_of) {
  for (ModuleId id = 0; id < map.modules.size(); ++id) {
    const MappedModule& module = map.modules[id];
    if (!module.code) continue;
    experiment::Host host = index.hosts[index.modules[id].host];
    host.architecture = module.code->elf->architecture();
    module.code->cpu = cpu_of(host);
    module.code->decoder = isa::make_decoder(host.architecture, module.code->cpu->vector_bits());
    // The lines of the system's runtimes help nobody, and libc's take longer to unpack than the whole report.
    if (module.role.category != Category::exe && is_system_module(index.modules[id].module.path))
      functions[id].clear();
  }
  // Debug information is the slow part, so it starts first and the functions are decoded beside it.
  parallel_for(map.modules.size() + map.functions.size(), [&](std::size_t item) {
    if (item < map.modules.size()) {
      if (ModuleCode* module = map.modules[item].code.get()) {
        module->debug = std::make_unique<binary::DebugInfo>(*module->elf, functions[item]);
      }
    } else if (FunctionCode* code = map.functions[item - map.modules.size()].code.get()) {
      code->flow = flow::recover_flow(*code->module->elf, *code->function, *code->module->decoder);
    }
  });
}

/// MPI libraries and LLVM's OpenMP runtime can wait by giving up the CPU, over and over.
void give_yields_to_runtime(CodeMap& map) {
  const auto has = [&](Category category) {
    return std::ranges::count(map.functions, category, &SampledFunction::category) > 0;
  };
  if (!has(Category::mpi) && !has(Category::omp)) return;
  const Category runtime = has(Category::mpi) ? Category::mpi : Category::omp;
  for (SampledFunction& sampled : map.functions) {
    if (sampled.category == Category::pthread && sampled.code &&
        sampled.code->function->symbol.ends_with("sched_yield"))
      sampled.category = runtime;
  }
}

void number_parts(CodeMap& map) {
  for (SampledFunctionId id = 0; id < map.functions.size(); ++id) {
    map.functions[id].first_part = map.function_of_part.size();
    map.function_of_part.insert(map.function_of_part.end(), 1 + map.functions[id].loop_count(), id);
  }
  for (Site& site : map.sites) {
    const SampledFunction& sampled = map.functions[site.function];
    site.part = sampled.first_part;
    if (!sampled.code) continue;
    const flow::FunctionFlow& flow = sampled.code->flow;
    site.instruction = flow.graph.instruction_at(site.address);
    const std::optional<flow::BlockId> block = flow.graph.block_at(site.address);
    if (!block) continue;
    if (const auto loop = flow.forest.innermost_loop_of[*block]) site.part = sampled.part_of(*loop);
  }
}

}  // namespace

std::optional<flow::LoopId> CodeMap::loop_at(SiteId site) const {
  const PartId first = function_at(site).first_part;
  return sites[site].part == first ? std::nullopt : std::optional(sites[site].part - first - 1);
}

CodeMap map_code(const experiment::Experiment& experiment, const RecordingIndex& index,
                 const CpuOfHost& cpu_of) {
  const bool program_is_system = std::ranges::none_of(index.modules, [](const IndexedModule& module) {
    return module.is_executable && !is_system_module(module.module.path);
  });
  CodeMap map;
  map.modules.resize(index.modules.size());
  map.sites.resize(index.site_count);
  parallel_for(map.modules.size(), [&](std::size_t id) {
    map.modules[id] = open_module(experiment, index.modules[id], program_is_system);
  });

  std::vector<std::vector<const binary::Function*>> functions;
  functions.reserve(map.modules.size());
  for (ModuleId id = 0; id < map.modules.size(); ++id)
    functions.push_back(add_functions(map, id, index.modules[id]));
  give_yields_to_runtime(map);
  if (cpu_of) decode(map, index, std::move(functions), cpu_of);
  number_parts(map);
  return map;
}

}  // namespace loopglass::profile
