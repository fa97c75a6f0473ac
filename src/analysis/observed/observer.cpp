#include "analysis/observed/observer.h"

#include <algorithm>

#include "analysis/observed/alignment.h"
#include "analysis/observed/footprint.h"
#include "analysis/observed/trip_count.h"

namespace loopglass::observed {
namespace {

using Motions = std::vector<flow::AffineAccess>;

constexpr std::uint64_t end_of_user_space = std::uint64_t{1} << 56;
constexpr std::uint64_t longest_plausible_step = std::uint64_t{1} << 36;

/// The accesses of the iteration after a snapshot's. A step is known only if it holds for two iterations.
Motions replay(flow::Route path, flow::Evaluator evaluator) {
  Motions latest;
  flow::trace_iteration(path, evaluator, latest);
  Motions next = latest;
  flow::trace_iteration(path, evaluator, latest);
  const Motions second = latest;
  flow::trace_iteration(path, evaluator, latest);
  for (std::size_t i = 0; i < next.size(); ++i) {
    // A register that holds a loaded pointer is known in the snapshot, and unknown once it is loaded again.
    const bool is_even = latest[i].step == second[i].step || !second[i].step.is_known();
    const bool is_plausible = dataflow::magnitude(latest[i].step.as_signed()) <= longest_plausible_step;
    next[i].step = is_even && is_plausible ? latest[i].step : flow::unknown_value(i);
    next[i].is_indirect = latest[i].is_indirect;
  }
  return next;
}

/// The first replay in which `member` has its median step. There is none if no replay tells the step.
const Motions* typical_replay(const std::vector<Motions>& replays, std::uint32_t member) {
  std::vector<std::int64_t> steps;
  for (const Motions& motions : replays)
    if (motions[member].step.is_known() && !motions[member].is_indirect)
      steps.push_back(motions[member].step.as_signed());
  if (steps.empty()) return nullptr;
  std::ranges::sort(steps);
  const flow::Value median = flow::known(steps[steps.size() / 2]);
  return &*std::ranges::find_if(replays,
                                [&](const Motions& motions) { return motions[member].step == median; });
}

/// The addresses that can be read straight from a snapshot: those of the accesses whose registers do not
/// change between them and it. Only so can an indirect address be seen.
std::vector<std::optional<std::uint64_t>> addresses_in_view(const dataflow::PathStreams& streams,
                                                            const Snapshot& snapshot,
                                                            const isa::Convention& convention) {
  std::vector<std::optional<std::uint64_t>> addresses(streams.motions().size());
  const flow::Route path = streams.path();
  const std::ptrdiff_t here =
      std::ranges::find(path.instructions, snapshot.address, &isa::Instruction::address) -
      path.instructions.begin();
  if (here == std::ssize(path.instructions) || !path.skipped.empty()) return addresses;
  const flow::Evaluator evaluator(convention, *snapshot.state);
  for (const std::ptrdiff_t direction : {-1, 1}) {
    isa::RegisterSet changed;
    for (auto at = direction < 0 ? here - 1 : here; at >= 0 && at < std::ssize(path.instructions);
         at += direction) {
      const isa::Instruction& instruction = *path.instructions[at];
      if (instruction.is_call()) break;
      if (direction < 0) changed |= instruction.writes;
      const auto motion = std::ranges::lower_bound(streams.motions(), at, {}, &flow::AffineAccess::position);
      if (motion != streams.motions().end() && motion->position == at &&
          !changed.contains(instruction.access->base) && !changed.contains(instruction.access->index))
        if (const flow::Value address = evaluator.address_of(*instruction.access); address.is_known())
          addresses[motion - streams.motions().begin()] = address.number;
      changed |= instruction.writes;
    }
  }
  return addresses;
}

/// What an access passes over in one entry of the loop, given its address in the iteration under way.
std::optional<dataflow::ByteRange> range_of(std::uint64_t address, flow::Value step, unsigned size_bytes,
                                            LoopPosition progress) {
  const auto at = [&](std::int64_t iterations) { return address + (step * flow::known(iterations)).number; };
  const std::uint64_t first = at(1 - progress.done.value_or(1));
  const std::uint64_t last = at(progress.left.value_or(0));
  if (std::max(first, last) >= end_of_user_space) return std::nullopt;
  return dataflow::ByteRange{std::min(first, last), std::max(first, last) + size_bytes};
}

void add_ranges(const dataflow::PathStreams& streams, const Resumed& resumed, LoopPosition progress,
                const isa::Convention& convention, std::vector<AddressRanges>& sweeps,
                std::vector<std::vector<std::uint64_t>>& starts) {
  const Motions motions = replay(streams.path(), resumed.evaluator);
  const auto in_view = addresses_in_view(streams, *resumed.snapshot, convention);
  for (std::uint32_t member = 0; member < motions.size(); ++member) {
    const flow::AffineAccess& next = motions[member];
    const bool is_regular = next.step.is_known() && !next.is_indirect;
    const auto address =
        is_regular && next.address.is_known() ? (next.address - next.step).number : in_view[member];
    if (!address) continue;
    const unsigned size_bytes = streams.instruction(member).access->size_bytes;
    const auto range = range_of(*address, is_regular ? next.step : flow::Value{}, size_bytes, progress);
    if (range) sweeps[member].ranges.push_back(*range);
    if (range && is_regular && progress.done) starts[member].push_back(range->begin);
  }
}

/// The sweeps of a stream's accesses, with their step; none if it does not move.
std::vector<AddressRanges> moving_ranges(const dataflow::PathStreams& streams, std::size_t stream,
                                         std::span<const AccessGroup> groups,
                                         std::span<AddressRanges> sweeps) {
  std::vector<AddressRanges> moving;
  const auto step = streams.step_bytes(stream);
  if (step == 0) return moving;
  for (const std::uint32_t member : streams.members(stream)) {
    const std::uint64_t place = streams.bytes_of(member).begin;
    const auto group = std::ranges::find_if(groups, [&](const AccessGroup& one) {
      return one.step_bytes == step && one.extent.begin <= place && place < one.extent.end;
    });
    moving.push_back({std::move(sweeps[member].ranges), dataflow::magnitude(step.value_or(0)),
                      group == groups.end() ? 0 : group->touched_bytes});
  }
  return moving;
}

std::vector<LoopPosition> progress_of(const TripCounter& counter, const std::vector<Resumed>& snapshots) {
  std::vector<LoopPosition> progress;
  progress.reserve(snapshots.size());
  for (const Resumed& resumed : snapshots) progress.push_back(counter.progress_of(resumed.evaluator));
  return progress;
}

}  // namespace

Observer::Observer(const Subject& subject, const flow::Region& region, const isa::Convention& convention)
    : subject_(subject),
      region_(region),
      convention_(convention),
      snapshots_(resume_snapshots(subject, region, convention)) {}

void Observer::reveal_steps(dataflow::PathStreams& streams) const {
  std::vector<Motions> replays;
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    if (streams.stride(stream) != dataflow::Stride::unknown) continue;
    while (replays.size() < snapshots_.for_steps.size())
      replays.push_back(replay(streams.path(), snapshots_.for_steps[replays.size()].evaluator));
    if (const Motions* typical = typical_replay(replays, streams.members(stream).front()))
      streams.observe(stream, *typical);
  }
}

Observed Observer::observe(const dataflow::PathStreams& main_path) const {
  const unsigned line_bytes = subject_.cpu.cache_line_bytes();
  const auto groups = find_access_groups(main_path, line_bytes);
  Observed observed{.cache_line_use_pct = cache_line_use_pct(groups), .snapshots = snapshots_.count};
  for (std::size_t stream = 0; stream < main_path.size(); ++stream)
    if (const std::int64_t step = main_path.step_bytes(stream).value_or(0); step != 0)
      observed.strides_bytes.push_back(step);
  if (snapshots_.inside.empty()) return observed;

  const TripCounter counter(subject_.flow, region_, main_path.path(), convention_);
  const auto progress = progress_of(counter, snapshots_.inside);
  if (const auto trips = counter.estimate(progress)) {
    observed.trip_count = trips->iterations;
    observed.trip_count_is_exact = trips->is_exact;
    observed.trip_count_varies = trips->varies;
  }

  const bool is_bounded = counter.runs_to_its_bound(progress);
  std::vector<AddressRanges> sweeps(main_path.motions().size());
  std::vector<std::vector<std::uint64_t>> starts(sweeps.size());
  for (const Resumed& resumed : snapshots_.one_thread) {
    const auto [done, left] = counter.progress_of(resumed.evaluator);
    add_ranges(main_path, resumed, {done, is_bounded ? left : std::nullopt}, convention_, sweeps, starts);
  }
  observed.alignments_bytes = find_alignments(main_path, starts, line_bytes);
  std::vector<AddressRanges> all_moving;
  for (std::size_t stream = 0; stream < main_path.size(); ++stream) {
    std::vector<AddressRanges> moving = moving_ranges(main_path, stream, groups, sweeps);
    const std::optional<Footprint> own = find_footprint(moving, line_bytes);
    observed.stream_footprints_bytes.push_back(own ? std::optional(own->bytes) : std::nullopt);
    std::ranges::move(moving, std::back_inserter(all_moving));
  }
  if (const auto footprint = find_footprint(all_moving, line_bytes)) {
    observed.footprint_bytes = footprint->bytes;
    observed.footprint_is_partial = footprint->is_partial;
  }
  return observed;
}

}  // namespace loopglass::observed
