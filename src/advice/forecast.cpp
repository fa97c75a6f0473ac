#include "advice/forecast.h"

#include <algorithm>
#include <cmath>

namespace loopglass::advice {
namespace {

/// Computing and fetching overlap, but not fully: 1 would add their times, and infinity take the larger.
constexpr double overlap_exponent = 2.5;
/// The cycle model and the clock may be off by this much without any cause to look for.
constexpr double model_tolerance = 1.15;
/// A busy sibling thread, which a virtual machine does not show, slows a loop by up to this.
constexpr double most_slowing_by_sibling = 2.5;
/// Unmeasured, a loop may find half its lines in a nearer cache than its footprint suggests.
constexpr double unmeasured_traffic_share = 0.5;
/// The roofs are the best rounds of tuned loops. A loop that is merely made contiguous reaches this much of
/// them.
constexpr double attained_share_of_roof = 0.85;
/// Where known traffic takes this much of the time, more of the same explains the rest.
constexpr double streams_dominating_share = 0.4;
// The most that each cause of stalls can explain.
constexpr double cycles_per_misprediction = 40;  // With the load that the branch waits for.
constexpr double cycles_per_entry = 20;
constexpr double cycles_per_foreseen_entry = 3;
constexpr double cycles_per_call = 6;
constexpr double cycles_per_spill = 4;
/// Branch predictors foresee the end of a loop of fixed length up to about this.
constexpr double longest_foreseen_trips = 32;
constexpr double finished_share_of_roof_pct = 70;

/// A branch that goes its rarer way in a share p of its runs is mispredicted in about p of them at most.
double most_mispredictions(const HotCode& code) {
  const profile::FunctionCode& function = *code.function.code;
  if (code.loop == nullptr || !code.quality.dependences || code.quality.dependences->data_branches == 0)
    return 0;
  const flow::Graph& graph = function.flow.graph;
  const flow::Loop& loop = function.flow.forest.loops[code.loop->flow_loop];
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

double most_stall_cycles(const HotCode& code, bool streams_dominate) {
  const quality::InstructionMix& mix = code.quality.mix;
  const double entries = code.trips() ? 1 / std::max(1.0, *code.trips()) : 0;
  const bool is_foreseen = code.has_fixed_trips() && code.trips() <= longest_foreseen_trips;
  return most_mispredictions(code) * cycles_per_misprediction +
         entries * (is_foreseen ? cycles_per_foreseen_entry : cycles_per_entry) +
         mix.calls * cycles_per_call + (streams_dominate ? 0 : mix.spills * cycles_per_spill);
}

/// The part that, overlapped with `other`, takes `total`.
double overlapped_rest(double total, double other) {
  if (total <= other) return 0;
  return std::pow(std::pow(total, overlap_exponent) - std::pow(other, overlap_exponent),
                  1 / overlap_exponent);
}

std::optional<double> measured_cycles_of(const HotCode& code) {
  const std::optional<profile::Counted>& counted = code.figures.counted;
  if (!counted || !counted->cycles_per_iteration) return std::nullopt;
  // A function's figure covers its loops too.
  return *counted->cycles_per_iteration * code.timing.times.cpu_time_s /
         code.figures.timing->times.cpu_time_s;
}

}  // namespace

double Budget::cycles() const {
  return std::pow(std::pow(core, overlap_exponent) + std::pow(memory, overlap_exponent),
                  1 / overlap_exponent) +
         stalls;
}

Forecast::Forecast(const HotCode& code)
    : code_(code),
      hierarchy_(code),
      traffic_(traffic_of(code, false)),
      measured_cycles_(measured_cycles_of(code)) {
  now_.core = std::max(core_cycles_of(code), 0.1);
  level_ = hierarchy_.home().value_or(0);
  if (measured_cycles_) {
    explain_measurement();
  } else {
    now_.memory = unmeasured_traffic_share * hierarchy_.cycles_for(traffic_, level_);
  }
}

void Forecast::explain_measurement() {
  const double measured = *measured_cycles_;
  const bool is_indirect = code_.quality.strides.indirect > 0;
  const bool footprint_is_whole = hierarchy_.home() && !code_.loop->observed->footprint_is_partial;
  if (!footprint_is_whole && (is_indirect || measured > most_slowing_by_sibling * now_.core))
    level_ = hierarchy_.size() - 1;
  // A loop that is faster than its data's home reuses them from a nearer level. One that the core does not
  // explain must be much faster, since the calibration may have had a busier moment.
  const auto is_too_slow = [&, reuses = reread_share() > 0 &&
                                        measured < most_slowing_by_sibling * now_.core](double memory) {
    return reuses ? Budget{now_.core, memory}.cycles() > measured : memory > 1.5 * measured;
  };
  while (level_ > 0 && is_too_slow(hierarchy_.cycles_for(traffic_, level_))) --level_;
  now_.memory = std::min(hierarchy_.cycles_for(traffic_, level_), measured);

  const bool streams_dominate = now_.memory > streams_dominating_share * measured;
  const double most_stalls = most_stall_cycles(code_, streams_dominate);
  const double tolerance = measured > most_slowing_by_sibling * now_.cycles() ? 1 : model_tolerance;
  const double unexplained = std::max(0.0, measured - tolerance * now_.cycles());
  // Strided and indirect accesses miss caches and TLBs in ways that no bandwidth describes.
  const bool is_irregular = level_ > 0 && (is_indirect || traffic_.strided_lines + traffic_.paged_lines > 0);
  now_.stalls = std::min(unexplained, is_irregular ? most_stalls / 2 : most_stalls);
  if (is_irregular || streams_dominate) {
    now_.memory = std::max(now_.memory, overlapped_rest(measured - now_.stalls, model_tolerance * now_.core));
  }
  // What is still unexplained slows the changed loop alike, as a busy sibling thread or a long chain does.
  const double scale = (measured - now_.stalls) / (now_.cycles() - now_.stalls);
  if (scale > 1) now_.stalls /= scale;
}

bool Forecast::gives_ceilings() const {
  if (hierarchy_.home()) return !measured_cycles_ && *hierarchy_.home() > 0;
  // Without a footprint, a faster loop may run into a limit of the memory that does not show yet.
  return !measured_cycles_ || (level_ == 0 && traffic_.streamed_bytes > 0);
}

bool Forecast::waits_for_memory() const {
  const double share = measured_cycles_ ? 1 : unmeasured_traffic_share;
  return level_ > 0 && now_.memory / share > 1.2 * now_.core;
}

bool Forecast::mispredicts() const {
  return measured_cycles_ &&
         std::min(now_.stalls, most_mispredictions(code_) * cycles_per_misprediction) > 0.3 * now_.cycles();
}

bool Forecast::runs_at_its_roof() const {
  const std::optional<machine::RooflinePlace>& place = code_.figures.roofline;
  if (code_.loop == nullptr || !place || place->level_is_inferred ||
      place->attained_pct < finished_share_of_roof_pct)
    return false;
  // The roofline counts every access, the stack's too, as if it went to the data's home.
  return place->roof == "compute" || (place->roof == level_name() && (level_ == 0 || waits_for_memory()));
}

double Forecast::reread_share() const { return repeated_share(code_, hierarchy_.size_bytes(1)); }

double Forecast::blocked_memory_cycles() const {
  const double first_pass = hierarchy_.cycles_for(traffic_, hierarchy_.home().value_or(level_));
  const double cycles = std::lerp(first_pass, hierarchy_.cycles_for(traffic_, 1), reread_share());
  return std::min(now_.memory, cycles / attained_share_of_roof);
}

double Forecast::thread_scaling(unsigned threads) const {
  return speedup(
      {now_.core / threads, now_.memory / hierarchy_.scaling(level_, threads), now_.stalls / threads});
}

Budget Forecast::with(const CoreChange& change) const {
  return {core_cycles_if(code_, change), now_.memory, now_.stalls};
}

double Forecast::contiguous_memory_cycles(double footprint_share) const {
  const Traffic contiguous = traffic_of(code_, true);
  double cycles = footprint_share < 1 && hierarchy_.home() ? 0 : hierarchy_.cycles_for(contiguous, level_);
  if (hierarchy_.home()) {
    const double bytes = footprint_share * static_cast<double>(*code_.loop->observed->footprint_bytes);
    cycles = std::max(cycles, hierarchy_.cycles_for_footprint(contiguous, bytes));
  }
  return std::min(now_.memory,
                  measured_cycles_ ? cycles / attained_share_of_roof : unmeasured_traffic_share * cycles);
}

}  // namespace loopglass::advice
