#include "advice/advisor/gather_workload.h"

#include <algorithm>
#include <array>

#include "analysis/profile/machine_use.h"
#include "machine/vector_math.h"

namespace loopglass::advice {
namespace {

using model::CalleeKind;
using profile::Category;

/// A rarer call does not shape the loop.
constexpr double fewest_calls_an_iteration = 0.25;

constexpr std::array one_instruction_routines = {"fmin",  "fmax", "floor",    "ceil",
                                                 "trunc", "rint", "nearbyint"};

model::Path path_through(const profile::Function& function, std::span<const flow::BlockId> blocks) {
  model::Path path;
  for (const flow::BlockId block : blocks) {
    for (const isa::Instruction& instruction : function.code->flow.graph.instructions_of(block))
      path.push_back(&instruction);
  }
  return path;
}

CalleeKind kind_of(const profile::Callee& callee, const std::string& symbol,
                   const std::optional<machine::Calibration>& calibration) {
  const auto is_it = [&](const std::string& name) { return symbol == name || symbol == name + 'f'; };
  if (std::ranges::any_of(one_instruction_routines, is_it)) return CalleeKind::one_instruction;
  const bool was_measured = calibration && !calibration->routine_costs.empty();
  if (was_measured ? calibration->routine_costs.contains(symbol) : machine::may_have_simd_variant(symbol))
    return CalleeKind::simd_variant;
  return is_allocator(callee.category, callee.name) ? CalleeKind::allocator : CalleeKind::other;
}

std::optional<model::CalleeBody> body_of(const profile::Function& function) {
  if (function.category != Category::exe || !function.quality || !function.outside_loops ||
      !function.loops.empty())
    return std::nullopt;
  const quality::Quality& quality = *function.quality;
  return model::CalleeBody{
      path_through(function, quality.main_path), quality.cycles,
      quality.paths == 1 && quality.mix.stores == quality.mix.spills && quality.mix.calls == 0};
}

model::Call call_of(const HotCode& code, const profile::Callee& callee) {
  const std::optional<machine::Calibration>& calibration = code.profile.calibration;
  const profile::Function* function = callee.function ? &code.profile.functions[*callee.function] : nullptr;
  // Only the run tells where a call through a pointer goes.
  const std::string& symbol = callee.symbol.empty() && function != nullptr ? function->symbol : callee.symbol;
  model::Call call{.symbol = symbol,
                   .name = callee.name,
                   .kind = kind_of(callee, symbol, calibration),
                   .is_eigens = callee.name.starts_with("Eigen::"),
                   .per_iteration = callee.calls_per_iteration,
                   .relative_time = callee.coverage_pct.value_or(0) / code.timing().times.coverage_pct};
  if (calibration && calibration->routine_costs.contains(symbol)) {
    const machine::RoutineCost& cost = calibration->routine_costs.at(symbol);
    const double cycles_per_ns = 1e-9 * calibration->clock_hz;
    call.measured = {cost.scalar_ns * cycles_per_ns, cost.vector_ns * cycles_per_ns};
  }
  if (function != nullptr) call.body = body_of(*function);
  return call;
}

/// A branch that goes its rarer way in a share p of its runs is mispredicted in about p of them at most.
double rarer_branch_ways(const HotCode& code) {
  const profile::FunctionCode& function = *code.function.code;
  const flow::Graph& graph = function.flow.graph;
  const flow::Loop& loop = code.flow_loop();
  if (function.block_counts.empty() || function.block_counts[loop.header] == 0) return 0;
  double rarer_ways = 0;
  for (const flow::BlockId block : loop.own_blocks) {
    const std::vector<flow::BlockId>& ways = graph.blocks[block].successors;
    const auto counted_way = std::ranges::find_if(
        ways, [&](flow::BlockId way) { return graph.blocks[way].predecessors.size() == 1; });
    if (ways.size() < 2 || counted_way == ways.end()) continue;
    const auto runs = static_cast<double>(function.block_counts[block]);
    const auto taken = static_cast<double>(function.block_counts[*counted_way]);
    rarer_ways += std::max(0.0, std::min(taken, runs - taken));
  }
  return rarer_ways / static_cast<double>(function.block_counts[loop.header]);
}

void add_trips(const HotCode& code, model::Workload& workload) {
  const std::optional<profile::Counted>& counted = code.loop->counted;
  workload.trips = workload.observed.trip_count;
  workload.has_fixed_trips = workload.observed.trip_count_is_exact;
  if (!counted || counted->entries == 0) return;
  const auto iterations = static_cast<double>(counted->iterations);
  workload.trips = iterations / static_cast<double>(counted->entries);
  // Counts give only the mean, which entries of 1 and 3 iterations make whole too.
  workload.has_fixed_trips =
      counted->iterations % counted->entries == 0 && !workload.observed.trip_count_varies;
  if (const std::optional<profile::Counted>& nest = code.outermost_loop().counted; nest && nest->entries > 0)
    workload.iterations_per_nest_run = iterations / static_cast<double>(nest->entries);
}

void add_measured_cycles(const HotCode& code, model::Workload& workload) {
  const std::optional<profile::Counted>& counted = code.figures().counted;
  if (!counted) return;
  const double cpu_time_s = code.timing().times.cpu_time_s;
  // A function's figure covers its loops too.
  if (counted->cycles_per_iteration && cpu_time_s > 0)
    workload.measured_cycles =
        *counted->cycles_per_iteration * cpu_time_s / present(code.figures().timing).times.cpu_time_s;
  workload.rough_cycles = cycles_by_the_clock(code.profile, cpu_time_s, counted->iterations);
}

void add_loop(const HotCode& code, model::Workload& workload) {
  const profile::Loop& loop = *code.loop;
  workload.is_loop = true;
  workload.is_innermost = loop.is_innermost();
  if (workload.is_innermost) {
    for (const flow::BlockId& block : code.flow_loop().own_blocks)
      workload.blocks.push_back(path_through(code.function, {&block, 1}));
  }
  if (const std::optional<dataflow::Dependences>& dependences = workload.quality.dependences)
    workload.chain = kind_of_chain(workload.quality.estimate.critical_dependency, *dependences);
  for (const profile::Callee& callee : loop.callees) {
    if (callee.calls_per_iteration >= fewest_calls_an_iteration)
      workload.calls.push_back(call_of(code, callee));
  }
  if (loop.observed) workload.observed = *loop.observed;
  workload.data_level = loop.data_level;
  workload.roofline = loop.roofline;
  workload.rarer_branch_ways = rarer_branch_ways(code);
  add_trips(code, workload);
}

}  // namespace

model::Workload workload_of(const HotCode& code, const Toolchain& toolchain) {
  model::Workload workload{.cpu = code.module().cpu.get(),
                           .convention = code.module().decoder->convention(),
                           .compiler_unrolls = !toolchain.is_gcc(),
                           .quality = code.quality(),
                           .main_path = path_through(code.function, code.quality().main_path),
                           .threads_per_host = spread_of(code.profile, code.timing()).threads_per_host};
  add_measured_cycles(code, workload);
  if (code.loop != nullptr) add_loop(code, workload);
  return workload;
}

}  // namespace loopglass::advice
