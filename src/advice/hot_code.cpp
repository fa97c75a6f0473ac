#include "advice/hot_code.h"

#include <algorithm>
#include <set>

#include "advice/phrases.h"
#include "analysis/profile/places.h"

namespace loopglass::advice {

HotCode::HotCode(const profile::Profile& whole, const profile::Function& holder,
                 const profile::Loop* its_loop, const Toolchain& built_by)
    : profile(whole),
      function(holder),
      loop(its_loop),
      toolchain(built_by),
      figures(loop != nullptr ? static_cast<const profile::Figures&>(*loop) : holder),
      quality(*figures.quality),
      timing(loop != nullptr ? *loop->timing : *holder.outside_loops),
      module(*holder.code->module) {
  for (const flow::BlockId block : quality.main_path) {
    for (const isa::Instruction& instruction : function.code->flow.graph.instructions_of(block))
      path.push_back(&instruction);
  }
}

bool HotCode::is_innermost() const { return loop != nullptr && loop->is_innermost(); }

bool HotCode::is_users() const {
  return !profile::is_library_code(profile, function, figures) &&
         !(figures.source && figures.source->inlined_from);
}

std::optional<std::string> HotCode::call_site() const {
  if (figures.source && figures.source->inlined_from) return profile::location_of(*figures.source);
  if (figures.called_from.empty()) return std::nullopt;
  return location_of(figures.called_from.front());
}

unsigned HotCode::vector_bits() const {
  const bool computes = quality.flops > 0;
  double packed = 0;
  double scalar = 0;
  unsigned widest = 0;
  for (const isa::Instruction* instruction : path) {
    const bool moves_data =
        instruction->access && instruction->access->base != module.decoder->convention().stack_pointer;
    if (computes ? instruction->flops == 0 : !moves_data) continue;
    (instruction->packed ? packed : scalar) +=
        computes ? instruction->flops : instruction->access->size_bytes;
    if (instruction->packed) widest = std::max<unsigned>(widest, instruction->width_bits);
  }
  return packed > scalar ? widest : 0;
}

unsigned HotCode::element_bits() const {
  if (quality.flops > 0)
    return quality.flop_mix.single_precision > quality.flop_mix.double_precision ? 32 : 64;
  std::uint32_t bytes = 0;
  for (const dataflow::Stream& stream : quality.streams) {
    if (stream.stride != dataflow::Stride::zero) bytes = std::max(bytes, stream.element_bytes);
  }
  return bytes == 0 ? 64 : 8 * std::min(bytes, 8U);
}

dataflow::Carried HotCode::carried() const {
  return quality.dependences ? quality.dependences->carried : dataflow::Carried::recurrence;
}

std::optional<double> HotCode::trips() const {
  if (loop == nullptr) return std::nullopt;
  if (loop->counted && loop->counted->entries > 0) {
    return static_cast<double>(loop->counted->iterations) / static_cast<double>(loop->counted->entries);
  }
  return loop->observed ? loop->observed->trip_count : std::nullopt;
}

std::optional<double> HotCode::source_trips() const {
  const std::optional<double> machine_trips = trips();
  return machine_trips ? std::optional(*machine_trips * quality.elements_per_iteration.value_or(1))
                       : std::nullopt;
}

bool HotCode::has_fixed_trips() const {
  if (loop == nullptr) return false;
  if (!loop->counted || loop->counted->entries == 0)
    return loop->observed && loop->observed->trip_count_is_exact;
  return loop->counted->iterations % loop->counted->entries == 0;
}

const profile::Loop& HotCode::outermost_loop() const {
  const profile::Loop* outer = loop;
  while (outer->parent) outer = &profile.loops[*outer->parent];
  return *outer;
}

std::vector<const profile::Callee*> HotCode::regular_callees() const {
  std::vector<const profile::Callee*> regular;
  if (loop == nullptr) return regular;
  for (const profile::Callee& callee : loop->callees) {
    if (callee.calls_per_iteration >= 0.25) regular.push_back(&callee);
  }
  return regular;
}

bool HotCode::has(isa::Operation operation) const {
  return std::ranges::find(path, operation, &isa::Instruction::operation) != path.end();
}

std::vector<const profile::Loop*> HotCode::other_versions() const {
  std::vector<const profile::Loop*> versions;
  for (const profile::Loop& other : profile.loops) {
    if (loop != nullptr && &other != loop && other.source_loop == loop->source_loop)
      versions.push_back(&other);
  }
  return versions;
}

std::optional<std::uint32_t> HotCode::line_within(const binary::SourceRange& source,
                                                  LinkAddress address) const {
  for (const binary::Frame& frame : module.debug->frames_at(address)) {
    if (frame.file == source.file && frame.line >= source.first_line && frame.line <= source.last_line)
      return frame.line;
  }
  return std::nullopt;
}

std::string HotCode::on_lines(std::span<const LinkAddress> addresses) const {
  constexpr std::size_t most_lines = 4;
  if (!figures.source) return "";
  std::set<std::uint32_t> lines;
  for (const LinkAddress address : addresses) {
    if (const auto line = line_within(*figures.source, address)) lines.insert(*line);
  }
  if (lines.empty() || lines.size() > most_lines) return "";
  std::vector<std::string> numbers(lines.size());
  std::ranges::transform(lines, numbers.begin(), [](std::uint32_t line) { return std::to_string(line); });
  return (lines.size() == 1 ? " on line " : " on lines ") + listed(numbers);
}

std::string HotCode::on_lines_of(isa::Operation operation) const {
  std::vector<LinkAddress> addresses;
  for (const isa::Instruction* instruction : path) {
    if (instruction->operation == operation) addresses.push_back(instruction->address);
  }
  return on_lines(addresses);
}

}  // namespace loopglass::advice
