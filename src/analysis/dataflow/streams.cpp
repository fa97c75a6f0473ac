#include "analysis/dataflow/streams.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace loopglass::dataflow {
namespace {

struct StrideClass {
  double StrideCounts::* count;
  double score_pct;
};

/// By Stride.
constexpr StrideClass stride_classes[] = {{&StrideCounts::zero, 100},
                                          {&StrideCounts::one, 100},
                                          {&StrideCounts::n, 75},
                                          {&StrideCounts::unknown, 50},
                                          {&StrideCounts::indirect, 0}};

bool steps_register(const isa::Instruction& instruction, isa::Register reg) {
  return std::ranges::any_of(instruction.assignments(), [&](const isa::Assignment& assignment) {
    const auto is_itself = [&](const isa::Term& term) {
      return !term.from_memory && term.reg == reg && term.factor == 1;
    };
    return assignment.destination == reg && assignment.form == isa::Assignment::Form::sum &&
           (is_itself(assignment.left) || is_itself(assignment.right));
  });
}

/// A register that is given a new value, and not just stepped, may point into another array.
struct Identity {
  std::uint32_t operands = 0;  // Base, index and scale.
  std::uint64_t lives = 0;     // How often the two registers were given new values before.
  const flow::AffineAccess* motion = nullptr;

  bool matches(const Identity& other) const {
    return operands == other.operands && motion->is_indirect == other.motion->is_indirect &&
           (motion->is_indirect || motion->step == other.motion->step) &&
           (lives == other.lives || motion->address.unknown == other.motion->address.unknown);
  }
};

/// Numbers the streams in the order that they first appear, and gives each motion's.
std::vector<std::uint32_t> number_streams(flow::Route path, std::span<const flow::AffineAccess> motions) {
  std::array<std::uint16_t, 256> lives{};
  std::vector<Identity> streams;
  std::vector<std::uint32_t> numbers;
  streams.reserve(motions.size());
  numbers.reserve(motions.size());
  std::size_t position = 0;
  for (const flow::AffineAccess& motion : motions) {
    for (; position < motion.position; ++position) {
      const isa::Instruction& instruction = *path.instructions[position];
      instruction.writes.for_each(
          [&](isa::Register reg) { lives[reg] += steps_register(instruction, reg) ? 0 : 1; });
    }
    const isa::Access& access = *path.instructions[position]->access;
    const unsigned scale = access.index == isa::no_register ? 1 : access.scale;
    const Identity identity{static_cast<std::uint32_t>(access.base | access.index << 8 | scale << 16),
                            std::uint64_t{lives[access.base]} << 16 | lives[access.index], &motion};
    const auto found =
        std::ranges::find_if(streams, [&](const Identity& one) { return one.matches(identity); });
    numbers.push_back(static_cast<std::uint32_t>(found - streams.begin()));
    if (found == streams.end())
      streams.push_back(identity);
    else
      *found = identity;
  }
  return numbers;
}

std::string address_text(const isa::Access& access, const isa::Decoder& decoder) {
  const bool has_index = access.index != isa::no_register;
  if (access.base == isa::no_register && !has_index) return "static data";
  const std::string base = access.base == isa::no_register ? "" : decoder.register_name(access.base);
  const std::string index = has_index ? decoder.register_name(access.index) : "";
  if (decoder.architecture() == Architecture::x86_64)
    return has_index ? fmt::format("({},{},{})", base, index, access.scale) : "(" + base + ")";
  if (!has_index) return "[" + base + "]";
  return access.scale == 1 ? fmt::format("[{}, {}]", base, index)
                           : fmt::format("[{}, {}, lsl {}]", base, index, std::countr_zero(access.scale));
}

}  // namespace

PathStreams::PathStreams(flow::Route path, const isa::Convention& convention)
    : path_(path), motions_(flow::trace_accesses(path, convention)), members_(motions_.size()) {
  if (motions_.empty()) return;
  const auto numbers = number_streams(path, motions_);
  ends_.resize(std::ranges::max(numbers) + 1);
  for (const std::uint32_t number : numbers) ++ends_[number];
  std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
  for (std::uint32_t member = 0; member < numbers.size(); ++member)
    members_[ends_[numbers[member]]++] = member;
}

StreamMembers PathStreams::members(std::size_t stream) const {
  const std::uint32_t begin = stream == 0 ? 0 : ends_[stream - 1];
  return std::span(members_).subspan(begin, ends_[stream] - begin);
}

ByteRange PathStreams::bytes_of(std::uint32_t member) const {
  const flow::Value address = motions_[member].address;
  const std::uint64_t begin = (std::uint64_t{1} << 62) + address.number + (address.unknown >> 12 << 8);
  return {begin, begin + instruction(member).access->size_bytes};
}

std::optional<std::int64_t> PathStreams::step_bytes(std::size_t stream) const {
  const flow::AffineAccess& motion = motions_[members(stream).front()];
  if (motion.is_indirect || !motion.step.is_known()) return std::nullopt;
  return motion.step.as_signed();
}

Stride PathStreams::stride(std::size_t stream) const {
  if (motions_[members(stream).front()].is_indirect) return Stride::indirect;
  const auto step = step_bytes(stream);
  if (!step) return Stride::unknown;
  if (*step == 0) return Stride::zero;
  return bytes_used_of_step(stream) == magnitude(*step) ? Stride::one : Stride::n;
}

std::uint64_t PathStreams::bytes_used_of_step(std::size_t stream) const {
  return bytes_used(stream, magnitude(*step_bytes(stream)));
}

std::uint64_t PathStreams::bytes_used(std::size_t stream, std::uint64_t period_bytes) const {
  const StreamMembers all = members(stream);
  if (all.size() == 1) return std::min<std::uint64_t>(instruction(all[0]).access->size_bytes, period_bytes);
  std::vector<ByteRange> ranges;
  ranges.reserve(all.size() + 1);
  for (const std::uint32_t member : all) ranges.push_back(bytes_of(member));
  wrap_ranges(ranges, period_bytes);
  return total_size(ranges);
}

Stream PathStreams::describe(std::size_t stream, const isa::Decoder& decoder) const {
  const isa::Instruction& first = instruction(members(stream).front());
  Stream described{
      .address = address_text(*first.access, decoder),
      .stride = stride(stream),
      .step_bytes = step_bytes(stream),
      .step_is_observed = !is_observed_.empty() && is_observed_[stream],
      .used_bytes = static_cast<std::uint32_t>(bytes_used(stream, std::uint64_t{1} << 63)),
      .element_bytes =
          first.packed && first.element_bits >= 8 ? first.element_bits / 8U : first.access->size_bytes,
  };
  described.accesses.reserve(members(stream).size());
  for (const std::uint32_t member : members(stream)) {
    described.loads |= instruction(member).access->loads;
    described.stores |= instruction(member).access->stores;
    described.accesses.push_back(instruction(member).address);
  }
  return described;
}

void PathStreams::observe(std::size_t stream, std::span<const flow::AffineAccess> motions) {
  for (const std::uint32_t member : members(stream)) motions_[member] = motions[member];
  is_observed_.resize(size());
  is_observed_[stream] = true;
}

isa::Register stepped_base(const isa::Instruction& instruction) {
  const bool is_stepped = instruction.access && instruction.operation != isa::Operation::add &&
                          steps_register(instruction, instruction.access->base);
  return is_stepped && isa::is_general(instruction.access->base) ? instruction.access->base
                                                                 : isa::no_register;
}

void add_strides(const PathStreams& streams, double weight, StrideCounts& counts) {
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    counts.*stride_classes[static_cast<std::size_t>(streams.stride(stream))].count += weight;
}

std::optional<double> array_access_efficiency_pct(const StrideCounts& counts) {
  double streams = 0;
  double score = 0;
  for (const StrideClass& kind : stride_classes) {
    streams += counts.*kind.count;
    score += counts.*kind.count * kind.score_pct;
  }
  return streams > 0 ? std::optional(score / streams) : std::nullopt;
}

}  // namespace loopglass::dataflow
