#pragma once

#include <unordered_map>

#include "analysis/compare/match.h"

namespace loopglass::profile::compare {

/// Joins tracks whose pieces are one piece in some run, so that like is compared with like.
class Folding {
 public:
  /// Both must outlive this.
  Folding(std::span<Digest> runs, std::vector<Track>& tracks);

  std::span<const Digest> runs() const { return runs_; }
  Track& track_of(const Piece& piece) const { return *track_of_.at(&piece); }
  /// The track of the loop around a piece of `run`; else null.
  Track* outer_of(const Piece& piece, std::size_t run) const;

  /// Whether no run of the same build as `run` has the track. One run alone may only lack a sample in it.
  bool is_missing_from_build(const Track& track, std::size_t run) const;

  /// Adds each piece of `part` to that of `whole`, after showing both to `note`. `part` is then empty.
  void fold(Track& part, const Track& whole,
            void (*note)(Piece& whole, const Piece& part, const Digest& run));

 private:
  std::span<Digest> runs_;
  std::unordered_map<const Piece*, Track*> track_of_;
};

/// Whether every run that has `part` has `whole` too.
bool covers(const Track& whole, const Track& part);

}  // namespace loopglass::profile::compare
