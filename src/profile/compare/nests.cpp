#include "profile/compare/nests.h"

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

  /// A loop that is part of `whole` in some run, as its namesake, and apart from it in another; else null.
  Track* namesake_of(const Track& whole) const {
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (whole[run] == nullptr || whole[run]->namesake == Namesake::none) continue;
      for (std::size_t apart = 0; apart < runs_.size(); ++apart) {
        if (whole[apart] == nullptr || whole[apart]->namesake != Namesake::none) continue;
        Track* part = neighbour(*whole[apart], apart, whole[run]->namesake);
        if (part != nullptr && (*part)[run] == nullptr && covers(whole, *part)) return part;
      }
    }
    return nullptr;
  }

  /// Empties `part`. No run has it then, so later loops fold past it.
  void fold(Track& part, const Track& whole, bool is_unrolled) {
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (part[run] == nullptr) continue;
      Digest& digest = runs_[run];
      Piece& piece = digest.pieces[whole[run] - digest.pieces.data()];
      piece.code.timing =
          sum_of(std::array{&piece.timing(), &part[run]->timing()}, digest.run, digest.threads);
      piece.holds_inner_loops |= is_unrolled;
      // These describe one loop's own blocks, which are now only a part of the whole.
      piece.code.gflops = piece.code.ipc = piece.source_iterations = std::nullopt;
      part[run] = nullptr;
    }
  }

 private:
  /// The loop around a piece of `run`, or the only one within it.
  Track* neighbour(const Piece& piece, std::size_t run, Namesake side) const {
    const std::vector<Piece>& pieces = runs_[run].pieces;
    if (side == Namesake::around) return piece.parent ? track_of_.at(&pieces[*piece.parent]) : nullptr;
    const auto is_child = [&](const Piece& other) {
      return other.parent && &pieces[*other.parent] == &piece;
    };
    if (std::ranges::count_if(pieces, is_child) != 1) return nullptr;
    return track_of_.at(&*std::ranges::find_if(pieces, is_child));
  }

  /// The nearest loop around a piece of `run` that the run `other` has too.
  const Track* nearest_outer(const Piece& piece, std::size_t run, std::size_t other) const {
    const std::vector<Piece>& pieces = runs_[run].pieces;
    for (auto outer = piece.parent; outer; outer = pieces[*outer].parent) {
      const Track* track = track_of_.at(&pieces[*outer]);
      if ((*track)[other] != nullptr) return track;
    }
    return nullptr;
  }

  static bool covers(const Track& whole, const Track& part) {
    return std::ranges::equal(whole, part, [](const Piece* of_whole, const Piece* of_part) {
      return of_whole != nullptr || of_part == nullptr;
    });
  }

  std::span<Digest> runs_;
  std::unordered_map<const Piece*, Track*> track_of_;
};

}  // namespace

void fold_nests(std::span<Digest> runs, std::vector<Track>& tracks) {
  Folder folder(runs, tracks);
  for (const Track& track : tracks) {
    if (Track* namesake = folder.namesake_of(track)) folder.fold(*namesake, track, /*is_unrolled=*/false);
  }
  for (Track& track : tracks) {
    if (const Track* outer = folder.absorber_of(track)) folder.fold(track, *outer, /*is_unrolled=*/true);
  }
  std::erase(tracks, Track(runs.size()));
}

}  // namespace loopglass::profile::compare
