#include "advice/core_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loopglass::advice {
namespace {

using isa::Instruction;
using isa::Operation;
using pipeline::Vectorize;

/// To choose among a vector loop's versions and to leave it, on each entry.
constexpr double vector_entry_cycles = 6;
/// To add up a reduction's lanes after the loop.
constexpr double lane_sum_cycles = 15;

/// Compilers shuffle up to this many interleaved fields into vectors, and unroll this far.
constexpr double most_interleaved_fields = 4;
constexpr double most_unrolling = 2;
constexpr std::size_t largest_unrolled_body = 12;

struct Fusion {
  const Instruction* multiply;
  const Instruction* add;
};

struct FusedPath {
  std::vector<const Instruction*> path;
  std::vector<Fusion> fusions;
};

/// The path without what AVX and FMA make needless: copies between registers, and one of each multiply and
/// add that follow from each other.
FusedPath fuse(std::span<const Instruction* const> path) {
  std::vector<bool> dropped(path.size());
  std::array<std::optional<std::size_t>, isa::register_count> product_in{};
  FusedPath result;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Instruction& instruction = *path[i];
    const bool is_floating =
        instruction.domain == isa::Domain::floating && instruction.extension != isa::Extension::x87;
    std::optional<std::size_t> product;
    instruction.reads.for_each([&](isa::Register reg) {
      if (product_in[reg] && !product) product = std::exchange(product_in[reg], std::nullopt);
    });
    const bool is_copy = instruction.domain != isa::Domain::general &&
                         instruction.operation == Operation::move && !instruction.access;
    dropped[i] = is_copy && instruction.extension < isa::Extension::avx;
    if (is_floating && instruction.operation == Operation::add && product &&
        !(instruction.access && path[*product]->access)) {
      dropped[instruction.access ? *product : i] = true;
      result.fusions.push_back({path[*product], &instruction});
    }
    const std::optional<std::size_t> made = is_floating && instruction.operation == Operation::multiply ? i
                                            : is_copy ? product
                                                      : std::nullopt;
    instruction.writes.for_each(
        [&](isa::Register reg) { product_in[reg] = isa::is_vector(reg) ? made : std::nullopt; });
  }
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (!dropped[i]) result.path.push_back(path[i]);
  }
  return result;
}

/// The share of the longest carried dependency that is left. An add that takes its product from elsewhere
/// gets slower, so compilers leave it alone in a sum.
double chain_share_after(const HotCode& code, std::span<const Fusion> fusions) {
  const pipeline::CycleEstimate& estimate = code.quality.estimate;
  const machine::Cpu& cpu = *code.module.cpu;
  const machine::Cost* fused = cpu.cost({machine::Kind::fp_fused});
  if (fused == nullptr || estimate.dependency_kind != pipeline::DependencyKind::recurrence) return 1;
  const auto latency_in_chain = [&](const Instruction* instruction) {
    return std::ranges::count(estimate.critical_dependency, instruction->address) > 0
               ? cpu.cost(*instruction).latency
               : 0;
  };
  double cycles = estimate.bounds.dependency;
  for (const auto& [multiply, add] : fusions) {
    if (latency_in_chain(add) > 0)
      cycles += fused->latency - latency_in_chain(add) - latency_in_chain(multiply);
  }
  return cycles / estimate.bounds.dependency;
}

pipeline::CycleBounds bounds_if(const HotCode& code, pipeline::LoopChange change,
                                std::span<const Instruction* const> path, bool with_alignments = true) {
  if (with_alignments && code.loop != nullptr && code.loop->observed)
    change.alignments_bytes = &code.loop->observed->alignments_bytes;
  return pipeline::cycles_if(change, path, code.is_innermost(), *code.module.cpu,
                             code.module.decoder->convention());
}

/// LLVM unrolls a small loop once that pays, which spreads the cost of closing it.
bool will_be_unrolled(const HotCode& code, std::size_t instructions) {
  return !code.toolchain.is_gcc() && code.is_innermost() && instructions <= largest_unrolled_body &&
         code.quality.unroll_factor.value_or(1) <= 1;
}

bool copies_or_loads_a_constant(const Instruction* instruction) {
  if (instruction->operation != Operation::move || instruction->domain == isa::Domain::general) return false;
  const std::optional<isa::Access>& access = instruction->access;
  return !access ||
         (!access->stores && access->base == isa::no_register && access->index == isa::no_register);
}

double path_cycles_if(const HotCode& code, const CoreChange& change,
                      std::span<const Instruction* const> whole_path) {
  // Short rows that merge into one long one start where their array does.
  const bool keeps_its_starts = !change.unrolled_away;
  pipeline::CycleBounds bounds = bounds_if(code, change.loop, whole_path, keeps_its_starts);
  double dependency = bounds.dependency;
  // A path that has lost instructions is good for throughput only, as its registers no longer connect.
  std::vector<const Instruction*> path(whole_path.begin(), whole_path.end());
  if (change.native_cpu && code.module.cpu->has(isa::Extension::fma)) {
    FusedPath fused = fuse(path);
    dependency *= chain_share_after(code, fused.fusions);
    path = std::move(fused.path);
  }
  if (change.values_stay_in_registers) std::erase_if(path, copies_or_loads_a_constant);
  if (path.size() < whole_path.size()) bounds = bounds_if(code, change.loop, path, keeps_its_starts);
  bounds.dependency = change.unrolled_away ? 0 : dependency;
  if (change.unrolled_away || will_be_unrolled(code, path.size())) bounds.front_end /= 2;
  return bounds.cycles();
}

/// A vector loop leaves a remainder to scalar code, and costs something to enter.
double with_remainder(const HotCode& code, const CoreChange& change, double cycles) {
  const std::optional<double> trips = code.source_trips();
  if (!trips || *trips <= 0 || change.unrolled_away) return cycles;
  const unsigned bits =
      change.loop.vector_bits != 0 ? change.loop.vector_bits : code.module.cpu->vector_bits();
  const double lanes = std::max(1.0, 1.0 * bits / code.element_bits());
  const double left = code.has_fixed_trips() ? std::fmod(*trips, lanes) : std::min(*trips, (lanes - 1) / 2);
  const double entry_cycles =
      code.vector_bits() > 0
          ? 0
          : vector_entry_cycles +
                (code.carried() == dataflow::Carried::floating_reduction ? lane_sum_cycles : 0);
  return std::lerp(cycles, code.quality.cycles, left / *trips) + entry_cycles / *code.trips();
}

bool has_early_exit(const HotCode& code) {
  const flow::FunctionFlow& flow = code.function.code->flow;
  const std::vector<flow::BlockId>& blocks = flow.forest.loops[code.loop->flow_loop].blocks;
  const auto is_outside = [&](flow::BlockId block) { return !std::ranges::binary_search(blocks, block); };
  // Compilers copy the closing test into several paths, but one path passes it only once.
  return std::ranges::count_if(code.quality.main_path, [&](flow::BlockId block) {
           return std::ranges::any_of(flow.graph.blocks[block].successors, is_outside);
         }) > 1;
}

}  // namespace

double core_cycles_of(const HotCode& code) {
  const double aligned = code.vector_bits() > 0 ? bounds_if(code, {}, code.path, false).cycles() : 0;
  return aligned > 0 ? code.quality.cycles * bounds_if(code, {}, code.path).cycles() / aligned
                     : code.quality.cycles;
}

double core_cycles_if(const HotCode& code, const CoreChange& change) {
  return core_cycles_if(code, change, code.path);
}

double core_cycles_if(const HotCode& code, const CoreChange& change,
                      std::span<const Instruction* const> path) {
  const double before = bounds_if(code, {}, code.path, false).cycles();
  if (before <= 0) return code.quality.cycles;
  const double cycles = code.quality.cycles * path_cycles_if(code, change, path) / before;
  return change.loop.vectorize == Vectorize::no ? cycles : with_remainder(code, change, cycles);
}

CoreChange vectorized_for_this_cpu(const HotCode& code) {
  return {.loop = {.vectorize = Vectorize::like_a_compiler},
          .native_cpu = !code.toolchain.is_on(Switch::native_cpu)};
}

CoreChange vectorized_by_present_flags(const HotCode& code) {
  const Toolchain& toolchain = code.toolchain;
  const bool may_reorder =
      code.carried() != dataflow::Carried::floating_reduction || toolchain.is_on(Switch::reorder_sums);
  if (!toolchain.is_on(Switch::vectorize) || toolchain.flag_against_vectors() || !may_reorder ||
      !iterations_are_independent(code))
    return {};
  return {.loop = {.vectorize = Vectorize::like_a_compiler, .vector_bits = toolchain.vector_bits()}};
}

bool steps_over_records(const HotCode& code) {
  const double elements = std::min(code.quality.elements_per_iteration.value_or(1), most_unrolling);
  double in_records = 0;
  double moving = 0;
  for (const dataflow::Stream& stream : code.quality.streams) {
    if (!stream.step_bytes || *stream.step_bytes == 0) continue;
    const auto accesses = static_cast<double>(stream.accesses.size());
    moving += accesses;
    const double fields =
        static_cast<double>(std::abs(*stream.step_bytes)) / (elements * std::max(1U, stream.element_bytes));
    if (fields > most_interleaved_fields && accesses > elements) in_records += accesses;
  }
  return in_records > moving / 2;
}

bool iterations_are_independent(const HotCode& code) {
  if (!code.is_innermost() || code.quality.partial || code.carried() == dataflow::Carried::recurrence)
    return false;
  // Two iterations may store through the same index.
  const bool scatters = std::ranges::any_of(code.quality.streams, [](const dataflow::Stream& stream) {
    return stream.stores && stream.stride == dataflow::Stride::indirect;
  });
  return !scatters && !code.has(Operation::atomic) && !has_early_exit(code);
}

}  // namespace loopglass::advice
