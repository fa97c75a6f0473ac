#include "analysis/compare/nests.h"

#include <algorithm>

namespace loopglass::profile::compare {
namespace {

/// A loop that took in the body of another has at least this many times the instructions.
constexpr double growth_by_unrolling = 1.5;

bool has_grown(const Piece& before, const Piece& after) {
  return before.build != after.build && before.code.quality && after.code.quality &&
         after.code.quality->instructions >= growth_by_unrolling * before.code.quality->instructions;
}

/// The nearest loop around a piece of `run` that the run `other` has too.
const Track* nearest_outer(const Folding& folding, const Piece& piece, std::size_t run, std::size_t other) {
  const std::vector<Piece>& pieces = folding.runs()[run].pieces;
  for (auto outer = piece.parent; outer; outer = pieces[*outer].parent) {
    const Track& track = folding.track_of(pieces[*outer]);
    if (track[other] != nullptr) return &track;
  }
  return nullptr;
}

/// The loop around `inner` that holds its body in some run that lacks it; else null.
const Track* absorber_of(const Folding& folding, const Track& inner) {
  for (std::size_t run = 0; run < inner.size(); ++run) {
    for (std::size_t lacking = 0; inner[run] != nullptr && lacking < inner.size(); ++lacking) {
      if (!folding.is_missing_from_build(inner, lacking)) continue;
      const Track* outer = nearest_outer(folding, *inner[run], run, lacking);
      if (outer != nullptr && has_grown(*(*outer)[run], *(*outer)[lacking]) && covers(*outer, inner))
        return outer;
    }
  }
  return nullptr;
}

/// The loop around a piece of `run`, or the only one within it.
Track* neighbour(const Folding& folding, const Piece& piece, std::size_t run, Namesake side) {
  if (side == Namesake::around) return folding.outer_of(piece, run);
  const std::vector<Piece>& pieces = folding.runs()[run].pieces;
  const auto is_child = [&](const Piece& other) { return other.parent && &pieces[*other.parent] == &piece; };
  if (std::ranges::count_if(pieces, is_child) != 1) return nullptr;
  return &folding.track_of(*std::ranges::find_if(pieces, is_child));
}

/// A loop that is part of `whole` in some run, as its namesake, and apart from it in another; else null.
Track* namesake_of(const Folding& folding, const Track& whole) {
  for (std::size_t run = 0; run < whole.size(); ++run) {
    if (whole[run] == nullptr || whole[run]->namesake == Namesake::none) continue;
    for (std::size_t apart = 0; apart < whole.size(); ++apart) {
      if (whole[apart] == nullptr || whole[apart]->namesake != Namesake::none) continue;
      Track* part = neighbour(folding, *whole[apart], apart, whole[run]->namesake);
      if (part != nullptr && (*part)[run] == nullptr && covers(whole, *part)) return part;
    }
  }
  return nullptr;
}

}  // namespace

void fold_nests(Folding& folding, std::span<Track> tracks) {
  for (const Track& track : tracks) {
    if (Track* namesake = namesake_of(folding, track))
      folding.fold(*namesake, track, [](Piece&, const Piece&, const Digest&) {});
  }
  // A folded track is in no run, so later loops fold past it.
  for (Track& track : tracks) {
    if (const Track* outer = absorber_of(folding, track))
      folding.fold(track, *outer,
                   [](Piece& whole, const Piece&, const Digest&) { whole.holds_inner_loops = true; });
  }
}

}  // namespace loopglass::profile::compare
