#include "analysis/compare/splits.h"

#include <algorithm>
#include <array>

#include "analysis/compare/likeness.h"
#include "analysis/profile/places.h"
#include "analysis/profile/timing.h"

namespace loopglass::profile::compare {
namespace {

using Pieces = std::vector<const Piece*>;

/// Together the parts must be this much like the whole, and this much more so than the paired one alone.
constexpr double least_likeness = 0.75;
constexpr double least_improvement = 0.15;
/// The number of lines says little of a shorter loop.
constexpr double fewest_telling_lines = 10;

/// The innermost loops of the function that holds `piece`, in the order of their lines.
Pieces loops_beside(const Piece& piece, const Digest& run) {
  Pieces loops;
  for (const Piece& other : run.pieces) {
    if (other.kind == Kind::loop && other.is_innermost() && other.has_users_lines() &&
        other.home == piece.home && other.code.source->file == piece.code.source->file)
      loops.push_back(&other);
  }
  std::ranges::stable_sort(loops, {}, [](const Piece* loop) { return loop->code.source->first_line; });
  return loops;
}

/// By their work and by their length. Either may fail: a split may end spills, and a short loop doubles.
std::array<double, 2> likeness_of(const Piece& whole, std::span<const Piece* const> parts) {
  std::vector<const Loop*> loops;
  binary::SourceRange all = *parts.front()->code.source;
  for (const Piece* part : parts) {
    loops.push_back(&part->code);
    all.last_line = std::max(all.last_line, part->code.source->last_line);
  }
  const bool is_long = line_count(*whole.code.source) >= fewest_telling_lines;
  return {work_likeness(whole.code, loops).value_or(0),
          is_long ? length_likeness(*whole.code.source, all) : 0};
}

/// The loops next to `paired` that are missing from the run `lacking`, and make up `whole` with it.
Pieces other_parts(const Folding& folding, const Track& track, std::size_t run, std::size_t lacking) {
  const Piece& whole = *track[lacking];
  const Pieces loops = loops_beside(*track[run], folding.runs()[run]);
  const auto is_unpaired = [&](const Piece* loop) {
    const Track& own = folding.track_of(*loop);
    return own[run] != nullptr && folding.is_missing_from_build(own, lacking) && covers(track, own);
  };
  const auto paired = std::ranges::find(loops, track[run]);
  const auto earliest =
      std::find_if_not(std::make_reverse_iterator(paired), loops.rend(), is_unpaired).base();
  const auto latest = std::find_if_not(paired + 1, loops.end(), is_unpaired);
  const std::array<double, 2> alone = likeness_of(whole, {paired, paired + 1});
  Pieces best;
  double best_score = 0;
  for (auto first = earliest; first <= paired; ++first) {
    for (auto last = paired; last != latest; ++last) {
      const auto [work, length] = likeness_of(whole, {first, last + 1});
      const bool fits =
          work >= std::max(least_likeness, alone[0] + least_improvement) ||
          (length >= std::max(least_likeness, alone[1] + least_improvement) && alone[0] < least_likeness);
      if (!fits || work + length <= best_score) continue;
      best.assign(first, last + 1);
      best_score = work + length;
    }
  }
  std::erase(best, track[run]);
  return best;
}

void note_part(Piece& whole, const Piece& part, const Digest& run) {
  whole.parts += part.parts;
  whole.code.inclusive = sum_of(std::array<const Timing*, 2>{&*whole.code.inclusive, &*part.code.inclusive},
                                run.run, run.threads);
  if (!whole.code.source || !part.code.source) return;
  binary::SourceRange& lines = *whole.code.source;
  lines.first_line = std::min(lines.first_line, part.code.source->first_line);
  lines.last_line = std::max(lines.last_line, part.code.source->last_line);
  whole.location = location_of(lines);
}

/// With the loops around it, where the whole nest was split.
void fold_part(Folding& folding, Track& part, const Track& whole, std::size_t run, std::size_t lacking) {
  Track* outer_part = folding.outer_of(*part[run], run);
  const Track* outer_whole = folding.outer_of(*whole[run], run);
  folding.fold(part, whole, note_part);
  if (outer_part != nullptr && outer_whole != nullptr && (*outer_part)[run] != nullptr &&
      (*outer_part)[lacking] == nullptr && (*outer_whole)[lacking] != nullptr &&
      covers(*outer_whole, *outer_part))
    fold_part(folding, *outer_part, *outer_whole, run, lacking);
}

bool may_be_split(const Piece* one, const Piece* other) {
  const auto is_users_innermost = [](const Piece* piece) {
    return piece != nullptr && piece->kind == Kind::loop && piece->is_innermost() &&
           piece->has_users_lines() && piece->parts == 1;
  };
  return is_users_innermost(one) && is_users_innermost(other) && one->build != other->build;
}

}  // namespace

void fold_splits(Folding& folding, std::span<Track> tracks) {
  for (const Track& track : tracks) {
    for (std::size_t run = 0; run < track.size(); ++run) {
      for (std::size_t lacking = 0; lacking < track.size(); ++lacking) {
        if (!may_be_split(track[run], track[lacking])) continue;
        for (const Piece* part : other_parts(folding, track, run, lacking))
          fold_part(folding, folding.track_of(*part), track, run, lacking);
      }
    }
  }
}

}  // namespace loopglass::profile::compare
