#include "analysis/compare/merger.h"

#include <algorithm>
#include <array>

#include "analysis/profile/timing.h"

namespace loopglass::profile::compare {

Merger::Merger(std::span<const Digest> runs, std::vector<MatchSet>& sets) : runs_(runs) {
  for (MatchSet& set : sets) {
    for (const Piece* piece : set) set_of_[piece] = &set;
  }
}

MatchSet* Merger::outer_of(const Piece& piece, std::size_t run) const {
  return piece.loop->parent ? &set_of(runs_[run].pieces[*piece.loop->parent]) : nullptr;
}

bool Merger::is_missing_from_build(const MatchSet& set, std::size_t run) const {
  for (std::size_t other = 0; other < runs_.size(); ++other) {
    if (set[other] != nullptr && runs_[other].builds == runs_[run].builds) return false;
  }
  return true;
}

void Merger::merge(MatchSet& part, const MatchSet& whole, void (*note)(Piece&, const Piece&, const Digest&)) {
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    if (part[run] == nullptr) continue;
    const Digest& digest = runs_[run];
    Piece& piece = *whole[run];
    note(piece, *part[run], digest);
    piece.timing =
        sum_of(std::array<const Timing*, 2>{&piece.timing, &part[run]->timing}, digest.run, digest.threads);
    // These describe one loop's own blocks, which are now only a part of the whole.
    piece.loop->figures.gflops = piece.loop->figures.ipc = piece.loop->iterations = std::nullopt;
    part[run] = nullptr;
  }
}

bool covers(const MatchSet& whole, const MatchSet& part) {
  return std::ranges::equal(whole, part, [](const Piece* of_whole, const Piece* of_part) {
    return of_whole != nullptr || of_part == nullptr;
  });
}

}  // namespace loopglass::profile::compare
