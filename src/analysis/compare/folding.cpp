#include "analysis/compare/folding.h"

#include <algorithm>
#include <array>

#include "analysis/profile/timing.h"

namespace loopglass::profile::compare {

Folding::Folding(std::span<Digest> runs, std::vector<Track>& tracks) : runs_(runs) {
  for (Track& track : tracks) {
    for (const Piece* piece : track) track_of_[piece] = &track;
  }
}

Track* Folding::outer_of(const Piece& piece, std::size_t run) const {
  return piece.parent ? &track_of(runs_[run].pieces[*piece.parent]) : nullptr;
}

bool Folding::is_missing_from_build(const Track& track, std::size_t run) const {
  for (std::size_t other = 0; other < runs_.size(); ++other) {
    if (track[other] != nullptr && runs_[other].builds == runs_[run].builds) return false;
  }
  return true;
}

void Folding::fold(Track& part, const Track& whole, void (*note)(Piece&, const Piece&, const Digest&)) {
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    if (part[run] == nullptr) continue;
    Digest& digest = runs_[run];
    Piece& piece = digest.pieces[whole[run] - digest.pieces.data()];
    note(piece, *part[run], digest);
    piece.code.timing = sum_of(std::array{&piece.timing(), &part[run]->timing()}, digest.run, digest.threads);
    // These describe one loop's own blocks, which are now only a part of the whole.
    piece.code.gflops = piece.code.ipc = piece.source_iterations = std::nullopt;
    part[run] = nullptr;
  }
}

bool covers(const Track& whole, const Track& part) {
  return std::ranges::equal(whole, part, [](const Piece* of_whole, const Piece* of_part) {
    return of_whole != nullptr || of_part == nullptr;
  });
}

}  // namespace loopglass::profile::compare
