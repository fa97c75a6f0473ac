#include "advice/advisor/gather_body.h"

#include <algorithm>
#include <tuple>

#include "analysis/dataflow/loop_exits.h"
#include "analysis/model/traffic.h"

namespace loopglass::advice {
namespace {

using isa::Instruction;
using isa::Operation;

/// Whether both take their divisor from the same register, or from the same address.
bool name_the_same_divisor(const Instruction& a, const Instruction& b) {
  if (a.key_source != isa::no_register || b.key_source != isa::no_register)
    return a.key_source == b.key_source;
  const auto address = [](const isa::Access& at) {
    return std::tie(at.base, at.index, at.scale, at.displacement);
  };
  return a.access && b.access && address(*a.access) == address(*b.access);
}

bool changes_divisor_of(const Instruction& division, const Instruction& later) {
  const auto writes = [&](isa::Register reg) {
    return reg < isa::register_count && later.writes.contains(reg);
  };
  return division.key_source != isa::no_register || !division.access
             ? writes(division.key_source)
             : writes(division.access->base) || writes(division.access->index);
}

Divisions find_divisions(const model::Workload& code) {
  const std::optional<dataflow::Dependences>& dependences = code.quality.dependences;
  Divisions found;
  model::Path earlier;  // Those whose divisor still stands where it stood.
  for (const Instruction* instruction : code.main_path) {
    if (instruction->operation == Operation::divide) {
      ++found.count;
      const bool is_integer = instruction->domain == isa::Domain::general;
      const bool is_invariant =
          dependences && dependences->invariant_divisions.contains(instruction->address);
      const auto is_repeated = [&](const Instruction* other) {
        return name_the_same_divisor(*other, *instruction);
      };
      if (is_invariant || (!is_integer && std::ranges::any_of(earlier, is_repeated))) {
        found.avoidable.push_back(instruction->address);
        found.invariant += is_invariant ? 1 : 0;
        found.are_integer |= is_integer;
      }
      earlier.push_back(instruction);
    }
    std::erase_if(earlier,
                  [&](const Instruction* division) { return changes_divisor_of(*division, *instruction); });
  }
  return found;
}

bool has(const model::Path& path, Operation operation) {
  return std::ranges::find(path, operation, &Instruction::operation) != path.end();
}

bool changes_precision(const Instruction* instruction) {
  if (instruction->operation != Operation::convert) return false;
  bool uses_integer_register = false;
  isa::RegisterSet operands = instruction->writes;
  if (!instruction->access) operands |= instruction->reads;
  operands.for_each([&](isa::Register reg) { uses_integer_register |= isa::is_general(reg); });
  return !uses_integer_register;
}

bool looks_unoptimized(const model::Workload& code) {
  std::size_t in_frame = 0;
  for (const Instruction* instruction : code.main_path) {
    if (instruction->packed && instruction->flops > 0) return false;
    const std::optional<isa::Access>& access = instruction->access;
    if (access && access->base == code.convention.frame_pointer && access->displacement < 0) ++in_frame;
  }
  const quality::InstructionMix& mix = code.quality.mix;
  return code.is_loop && mix.spills >= 1 && mix.reloads >= 3 && 10 * in_frame >= 3 * code.main_path.size();
}

std::optional<std::uint32_t> line_within(const HotCode& code, const binary::SourceRange& source,
                                         LinkAddress address) {
  for (const binary::Frame& frame : code.module().debug->frames_at(address)) {
    if (frame.file == source.file && frame.line >= source.first_line && frame.line <= source.last_line)
      return frame.line;
  }
  return std::nullopt;
}

}  // namespace

BodyFacts body_facts_of(const HotCode& code, const model::Workload& workload) {
  const model::Path& path = workload.main_path;
  const auto has_square_root = [](const model::Path& part) { return has(part, Operation::square_root); };
  const auto is_scalar_link = [&](const Instruction* one) {
    return !one->packed && one->flops > 0 &&
           std::ranges::count(workload.quality.estimate.critical_dependency, one->address) > 0;
  };
  BodyFacts body{
      .has_square_root = has_square_root(path),
      .has_square_root_anywhere = std::ranges::any_of(workload.blocks, has_square_root),
      .has_atomic = has(path, Operation::atomic),
      .has_early_exit =
          workload.is_loop && dataflow::has_early_exit(code.function.code->flow.graph, code.flow_loop(),
                                                       workload.quality.main_path),
      .looks_unoptimized = looks_unoptimized(workload),
      .chain_is_scalar = std::ranges::any_of(path, is_scalar_link),
      .precision_conversions = static_cast<unsigned>(std::ranges::count_if(path, changes_precision)),
      .divisions = find_divisions(workload)};
  for (const dataflow::Stream& stream : workload.quality.streams) {
    if (!wastes_lines(workload, stream)) continue;
    ++body.wasteful.count;
    body.wasteful.longest_step_bytes =
        std::max(body.wasteful.longest_step_bytes, element_step_bytes(workload, stream));
  }
  return body;
}

SourceLines source_lines_of(const HotCode& code, const model::Workload& workload) {
  SourceLines lines;
  const std::optional<binary::SourceRange>& source = code.figures().source;
  if (!source) return lines;
  const auto add = [&](Lines& to, LinkAddress address) {
    if (const auto line = line_within(code, *source, address)) to.insert(*line);
  };
  for (const LinkAddress address : workload.quality.estimate.critical_dependency) add(lines.chain, address);
  std::optional<LinkAddress> last_branch;
  for (const Instruction* instruction : workload.main_path) {
    if (instruction->operation == Operation::divide) add(lines.divisions, instruction->address);
    if (instruction->operation == Operation::square_root) add(lines.square_roots, instruction->address);
    if (instruction->operation == Operation::convert) add(lines.conversions, instruction->address);
    if (instruction->control != isa::Control::branch) continue;
    if (last_branch) add(lines.branches, *last_branch);
    last_branch = instruction->address;
  }
  for (const dataflow::Stream& stream : workload.quality.streams) {
    const bool is_indirect = stream.stride == dataflow::Stride::indirect;
    if (!is_indirect && !wastes_lines(workload, stream)) continue;
    for (const LinkAddress access : stream.accesses)
      add(is_indirect ? lines.indirect_accesses : lines.wasteful_accesses, access);
  }
  return lines;
}

double flops_within(const HotCode& code, const model::Workload& workload, const binary::SourceRange& source) {
  double flops = 0;
  for (const Instruction* instruction : workload.main_path) {
    if (instruction->flops > 0 && line_within(code, source, instruction->address))
      flops += instruction->flops;
  }
  return flops;
}

}  // namespace loopglass::advice
