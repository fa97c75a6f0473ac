#include "analysis/compare/nests.h"

#include <algorithm>

namespace loopglass::profile::compare {
namespace {

/// A loop that took in the body of another has at least this many times the instructions.
constexpr double growth_by_unrolling = 1.5;

bool is_of_loops(const MatchSet& set) {
  return std::ranges::any_of(set, [](const Piece* piece) { return piece != nullptr && piece->loop; });
}

bool has_grown(const Piece& before, const Piece& after) {
  const auto& from = before.loop->figures.quality;
  const auto& to = after.loop->figures.quality;
  return before.build != after.build && from && to &&
         to->instructions >= growth_by_unrolling * from->instructions;
}

/// The nearest loop around a piece of `run` that the run `other` has too.
const MatchSet* nearest_outer(const Merger& merger, const Piece& piece, std::size_t run, std::size_t other) {
  const std::vector<Piece>& pieces = merger.runs()[run].pieces;
  for (auto outer = piece.loop->parent; outer; outer = pieces[*outer].loop->parent) {
    const MatchSet& set = merger.set_of(pieces[*outer]);
    if (set[other] != nullptr) return &set;
  }
  return nullptr;
}

/// The loop around `inner` that holds its body in some run that lacks it; else null.
const MatchSet* absorber_of(const Merger& merger, const MatchSet& inner) {
  for (std::size_t run = 0; run < inner.size(); ++run) {
    for (std::size_t lacking = 0; inner[run] != nullptr && lacking < inner.size(); ++lacking) {
      if (!merger.is_missing_from_build(inner, lacking)) continue;
      const MatchSet* outer = nearest_outer(merger, *inner[run], run, lacking);
      if (outer != nullptr && has_grown(*(*outer)[run], *(*outer)[lacking]) && covers(*outer, inner))
        return outer;
    }
  }
  return nullptr;
}

/// The loop around a piece of `run`, or the only one within it.
MatchSet* neighbour(const Merger& merger, const Piece& piece, std::size_t run, SameLines side) {
  if (side == SameLines::around) return merger.outer_of(piece, run);
  const std::vector<Piece>& pieces = merger.runs()[run].pieces;
  const auto is_child = [&](const Piece& other) {
    return other.loop && other.loop->parent && &pieces[*other.loop->parent] == &piece;
  };
  if (std::ranges::count_if(pieces, is_child) != 1) return nullptr;
  return &merger.set_of(*std::ranges::find_if(pieces, is_child));
}

/// A loop that is part of `whole` in some run, for having the same lines, and apart from it in another; else
/// null.
MatchSet* same_lines_part_of(const Merger& merger, const MatchSet& whole) {
  for (std::size_t run = 0; run < whole.size(); ++run) {
    if (whole[run] == nullptr || whole[run]->loop->same_lines == SameLines::none) continue;
    for (std::size_t apart = 0; apart < whole.size(); ++apart) {
      if (whole[apart] == nullptr || whole[apart]->loop->same_lines != SameLines::none) continue;
      MatchSet* part = neighbour(merger, *whole[apart], apart, whole[run]->loop->same_lines);
      if (part != nullptr && (*part)[run] == nullptr && covers(whole, *part)) return part;
    }
  }
  return nullptr;
}

}  // namespace

void merge_nests(Merger& merger, std::span<MatchSet> sets) {
  for (const MatchSet& set : sets) {
    if (!is_of_loops(set)) continue;
    if (MatchSet* part = same_lines_part_of(merger, set))
      merger.merge(*part, set, [](Piece&, const Piece&, const Digest&) {});
  }
  // A merged set is in no run, so later loops merge past it.
  for (MatchSet& set : sets) {
    if (!is_of_loops(set)) continue;
    if (const MatchSet* outer = absorber_of(merger, set))
      merger.merge(set, *outer,
                   [](Piece& whole, const Piece&, const Digest&) { whole.loop->holds_inner_loops = true; });
  }
}

}  // namespace loopglass::profile::compare
