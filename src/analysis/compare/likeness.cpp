#include "analysis/compare/likeness.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace loopglass::profile::compare {
namespace {

/// A pair needs this much overlap of lines, or else work this much alike.
constexpr double least_overlap = 0.25;
constexpr double similar_work = 0.6;
constexpr double same_work = 0.85;
/// Compilers disagree by this many lines on where a function starts and ends.
constexpr std::int64_t line_slack = 2;

using Work = std::array<double, 7>;

/// What flags change least weighs most.
Work work_of(const quality::Quality& quality) {
  const quality::FlopMix& flops = quality.flop_mix;
  return {flops.add + flops.fused / 2, flops.multiply + flops.fused / 2, 2 * flops.divide,
          2 * flops.square_root,       quality.bytes_loaded / 16,        quality.bytes_stored / 8,
          2 * quality.mix.calls};
}

double ratio_of(double a, double b) { return a == b ? 1 : std::min(a, b) / std::max(a, b); }

/// Of one source iteration. The loop must have figures, and a known unrolling.
Work element_work_of(const Loop& loop) {
  Work work = work_of(*loop.quality);
  for (double& figure : work) figure /= *loop.quality->elements_per_iteration;
  return work;
}

double total_of(const Work& work) { return std::reduce(work.begin(), work.end()); }

double overlap_of(const Work& a, const Work& b) {
  if (total_of(a) == 0 || total_of(b) == 0) return total_of(a) == total_of(b) ? same_work : 0;
  double shared = 0;
  double spanned = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    shared += std::min(a[i], b[i]);
    spanned += std::max(a[i], b[i]);
  }
  return shared / spanned;
}

Work proportions_of(const Loop& loop) {
  Work work = work_of(*loop.quality);
  const double total = total_of(work);
  for (double& figure : work) figure = total > 0 ? figure / total : 0;
  return work;
}

bool has_known_unrolling(const Loop* loop) {
  return loop->quality && loop->quality->elements_per_iteration > 0.0;
}

std::int64_t distance(std::uint32_t from, std::uint32_t to) { return std::int64_t{to} - from; }

}  // namespace

std::optional<double> work_likeness(const Loop& a, const Loop& b) {
  if (!a.quality || !b.quality) return std::nullopt;
  // Where the unrolling is unknown, only the proportions are compared.
  return has_known_unrolling(&a) && has_known_unrolling(&b)
             ? overlap_of(element_work_of(a), element_work_of(b))
             : overlap_of(proportions_of(a), proportions_of(b));
}

std::optional<double> work_likeness(const Loop& whole, std::span<const Loop* const> parts) {
  if (!has_known_unrolling(&whole) || !std::ranges::all_of(parts, has_known_unrolling)) return std::nullopt;
  Work sum{};
  for (const Loop* part : parts)
    std::ranges::transform(sum, element_work_of(*part), sum.begin(), std::plus{});
  return overlap_of(element_work_of(whole), sum);
}

double line_count(const binary::SourceRange& source) { return 1.0 + source.last_line - source.first_line; }

double length_likeness(const binary::SourceRange& a, const binary::SourceRange& b) {
  return ratio_of(line_count(a), line_count(b));
}

bool do_similar_work(const Loop& a, const Loop& b) { return work_likeness(a, b) >= similar_work; }

std::vector<Shift> likely_shifts(std::span<const Piece* const> before, std::span<const Piece* const> after) {
  const auto has_lines = [](const Piece* piece) { return piece->loop && piece->loop->function_lines; };
  const auto old_one = std::ranges::find_if(before, has_lines);
  const auto new_one = std::ranges::find_if(after, has_lines);
  if (old_one != before.end() && new_one != after.end() &&
      (*old_one)->source_function == (*new_one)->source_function) {
    const Lines from = *(*old_one)->loop->function_lines;
    const Lines to = *(*new_one)->loop->function_lines;
    const std::int64_t at_start = distance(from.first, to.first);
    const std::int64_t at_end = distance(from.last, to.last);
    std::vector<Shift> shifts = {{at_start}, {at_end}};
    if (std::abs(at_start) <= line_slack || std::abs(at_end) <= line_slack) shifts.push_back({0});
    return shifts;
  }
  // An inlined function's own lines are unknown, so its first and last loops stand for them.
  constexpr double guess = 0.8;
  std::vector<Shift> shifts = {{0}};
  for (const auto& [a, b] :
       {std::pair(before.front(), after.front()), std::pair(before.back(), after.back())}) {
    if (a->anchor() && b->anchor() && a->source_function == b->source_function)
      shifts.push_back({distance(a->anchor()->first_line, b->anchor()->first_line), guess});
  }
  return shifts;
}

double likeness(const Piece& one, const Piece& other, std::span<const Shift> shifts, bool needs_same_work) {
  const double share = ratio_of(one.timing.times.coverage_pct, other.timing.times.coverage_pct);
  if (!one.loop || !other.loop) return 1 + share;
  const Loop& a = one.loop->figures;
  const Loop& b = other.loop->figures;
  const bool same_build = one.build == other.build;
  if (same_build && a.address == b.address) return 100;
  if (same_build && !are_copies(a, b)) return 0;

  double place = 0;
  double length = 0;
  if (a.source && b.source) {
    for (const Shift& shift : shifts)
      place = std::max(place, shift.trust * line_overlap(*a.source, *b.source, shift.lines));
    length = length_likeness(*a.source, *b.source);
  }
  const double work = work_likeness(a, b).value_or(0);
  const bool same_level = a.is_innermost() == b.is_innermost();
  // With no lines, a function's name and the order of its loops are most of what there is.
  const bool has_lines = a.source && b.source;
  const double least_work = needs_same_work ? same_work : has_lines ? similar_work : similar_work / 2;
  const bool by_place = place >= least_overlap && !needs_same_work;
  if (!by_place && !(same_level && work >= least_work)) return 0;
  // Squared, so that one sure pair outweighs two doubtful ones.
  const double score = 2 * place + 2.5 * work * work + (same_level ? 1 : 0) + length / 2 + share;
  return score * score;
}

}  // namespace loopglass::profile::compare
