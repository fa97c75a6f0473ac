#include "profile/compare/unrolled.h"

#include <algorithm>
#include <unordered_map>

#include "profile/timing.h"

namespace loopglass::profile::compare {
namespace {

/// A loop that took in the body of another has at least this many times the instructions.
constexpr double growth_by_unrolling = 1.5;

bool has_grown(const Piece& before, const Piece& after) {
  return before.build != after.build && before.code.quality && after.code.quality &&
         after.code.quality->instructions >= growth_by_unrolling * before.code.quality->instructions;
}

class Folder {
 public:
  Folder(std::span<Digest> runs, std::vector<Track>& tracks) : runs_(runs) {
    for (Track& track : tracks) {
      for (const Piece* piece : track) track_of_[piece] = &track;
    }
  }

  /// The loop around `inner` that holds its body in some run that lacks it; else null.
  const Track* absorber_of(const Track& inner) const {
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      for (std::size_t lacking = 0; inner[run] != nullptr && lacking < runs_.size(); ++lacking) {
        if (inner[lacking] != nullptr) continue;
        const Track* outer = nearest_outer(*inner[run], run, lacking);
        if (outer != nullptr && has_grown(*(*outer)[run], *(*outer)[lacking]) && covers(*outer, inner))
          return outer;
      }
    }
    return nullptr;
  }

  void fold(const Track& inner, const Track& outer) {
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (inner[run] == nullptr) continue;
      Digest& digest = runs_[run];
      Piece& piece = digest.pieces[outer[run] - digest.pieces.data()];
      piece.code.timing =
          sum_of(std::array{&piece.timing(), &inner[run]->timing()}, digest.run, digest.threads);
      piece.holds_inner_loops = true;
      // These describe the outer loop's own blocks, which are now a small part of the whole.
      piece.code.gflops = piece.code.ipc = piece.source_iterations = std::nullopt;
    }
  }

 private:
  /// The nearest loop around a piece of `run` that the run `other` has too.
  const Track* nearest_outer(const Piece& piece, std::size_t run, std::size_t other) const {
    const std::vector<Piece>& pieces = runs_[run].pieces;
    for (auto outer = piece.parent; outer; outer = pieces[*outer].parent) {
      const Track* track = track_of_.at(&pieces[*outer]);
      if ((*track)[other] != nullptr) return track;
    }
    return nullptr;
  }

  static bool covers(const Track& outer, const Track& inner) {
    return std::ranges::equal(outer, inner, [](const Piece* around, const Piece* within) {
      return around != nullptr || within == nullptr;
    });
  }

  std::span<Digest> runs_;
  std::unordered_map<const Piece*, const Track*> track_of_;
};

}  // namespace

void fold_unrolled_loops(std::span<Digest> runs, std::vector<Track>& tracks) {
  Folder folder(runs, tracks);
  // An emptied track is one that no run has, so later loops fold past it.
  for (Track& track : tracks) {
    const Track* outer = folder.absorber_of(track);
    if (outer == nullptr) continue;
    folder.fold(track, *outer);
    std::ranges::fill(track, nullptr);
  }
  std::erase(tracks, Track(runs.size()));
}

}  // namespace loopglass::profile::compare
