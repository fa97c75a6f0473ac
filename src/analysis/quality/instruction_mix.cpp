#include "analysis/quality/instruction_mix.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace loopglass::quality {
namespace {

using isa::Operation;

constexpr std::pair<isa::Extension, std::string_view> extension_names[] = {
    {isa::Extension::sse4, "SSE4"}, {isa::Extension::avx, "AVX"},        {isa::Extension::fma, "FMA"},
    {isa::Extension::avx2, "AVX2"}, {isa::Extension::avx512, "AVX-512"}, {isa::Extension::amx, "AMX"},
    {isa::Extension::apx, "APX"},   {isa::Extension::sve, "SVE"},        {isa::Extension::sve2, "SVE2"},
};

constexpr unsigned bit_of(isa::Extension extension) { return 1U << static_cast<unsigned>(extension); }

double InstructionMix::* kind_of(Operation operation) {
  switch (operation) {
    case Operation::divide:
    case Operation::square_root: return &InstructionMix::divisions;
    case Operation::convert: return &InstructionMix::conversions;
    case Operation::shuffle:
    case Operation::broadcast: return &InstructionMix::shuffles;
    case Operation::gather:
    case Operation::scatter: return &InstructionMix::gathers;
    default: return nullptr;
  }
}

double FlopMix::* flop_kind_of(Operation operation) {
  switch (operation) {
    case Operation::multiply: return &FlopMix::multiply;
    case Operation::fused_multiply_add: return &FlopMix::fused;
    case Operation::divide:
    case Operation::reciprocal: return &FlopMix::divide;
    case Operation::square_root: return &FlopMix::square_root;
    default: return &FlopMix::add;
  }
}

void add_kinds(const isa::Instruction& instruction, double runs, InstructionMix& mix) {
  if (const auto kind = kind_of(instruction.operation)) mix.*kind += runs;
  if (instruction.flops > 0) mix.fp_arithmetic += runs;
  if (instruction.masked) mix.masked += runs;
  if (instruction.extension == isa::Extension::x87) mix.x87 += runs;
  if (instruction.is_call()) mix.calls += runs;
  if (instruction.control == isa::Control::branch || instruction.control == isa::Control::indirect_jump)
    mix.branches += runs;
  if (instruction.domain == isa::Domain::vector_integer) mix.vector_integer += runs;
  if (instruction.domain == isa::Domain::general && instruction.control == isa::Control::next &&
      instruction.operation != Operation::nop)
    mix.scalar_integer += runs;
}

void add_flops(const isa::Instruction& instruction, double runs, Quality& quality) {
  const double flops = runs * instruction.flops;
  quality.flops += flops;
  quality.flop_mix.*flop_kind_of(instruction.operation) += flops;
  (instruction.element_bits <= 32 ? quality.flop_mix.single_precision : quality.flop_mix.double_precision) +=
      flops;
}

void add_access(const isa::Access& access, double runs, const isa::Convention& convention, Quality& quality) {
  const double frame_runs = flow::is_frame_slot(access, convention) ? runs : 0;
  if (access.loads) {
    quality.bytes_loaded += runs * access.size_bytes;
    quality.mix.loads += runs;
    quality.mix.reloads += frame_runs;
  }
  if (access.stores) {
    quality.bytes_stored += runs * access.size_bytes;
    quality.mix.stores += runs;
    quality.mix.spills += frame_runs;
  }
}

/// What the notes need beyond the figures.
struct Sightings {
  unsigned extensions = 0;
  bool masked_flops = false;
};

void add_notes(const Sightings& seen, const machine::Cpu& cpu, Quality& quality) {
  if (quality.partial)
    quality.notes.emplace_back("The figures are partial: some instructions could not be interpreted.");
  if (quality.mix.calls > 0) quality.notes.emplace_back("The figures leave out the functions that it calls.");
  if (seen.masked_flops) quality.notes.emplace_back("FLOP and bytes include the lanes that masks turn off.");
  for (const auto& [extension, name] : extension_names)
    if ((seen.extensions & bit_of(extension)) != 0 && !cpu.has(extension))
      quality.notes.push_back(fmt::format("It uses {}, which {} lacks.", name, cpu.name()));
}

}  // namespace

void add_instruction_mix(const flow::Graph& graph, const flow::Region& region, const machine::Cpu& cpu,
                         const isa::Convention& convention, Quality& quality) {
  Sightings seen;
  for (const flow::Region::Node& node : region.nodes) {
    if (node.nested || node.frequency == 0) continue;
    quality.instructions += node.frequency * graph.blocks[node.block].count;
    for (const isa::Instruction& instruction : graph.instructions_of(node.block)) {
      add_kinds(instruction, node.frequency, quality.mix);
      if (instruction.flops > 0) add_flops(instruction, node.frequency, quality);
      if (instruction.access) add_access(*instruction.access, node.frequency, convention, quality);
      quality.partial |= instruction.operation == Operation::unknown;
      seen.masked_flops |= instruction.masked && instruction.flops > 0;
      seen.extensions |= bit_of(instruction.extension);
    }
  }
  add_notes(seen, cpu, quality);
}

}  // namespace loopglass::quality
