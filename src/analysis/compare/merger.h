#pragma once

#include <unordered_map>

#include "analysis/compare/match.h"

namespace loopglass::profile::compare {

/// Joins match sets whose pieces are one piece in some run, so that like is compared with like.
class Merger {
 public:
  /// Both must outlive this.
  Merger(std::span<const Digest> runs, std::vector<MatchSet>& sets);

  std::span<const Digest> runs() const { return runs_; }
  MatchSet& set_of(const Piece& piece) const { return *set_of_.at(&piece); }
  /// The set of the loop around a loop of `run`; else null.
  MatchSet* outer_of(const Piece& piece, std::size_t run) const;

  /// Whether no run of the same build as `run` has the set. One run alone may only lack a sample in it.
  bool is_missing_from_build(const MatchSet& set, std::size_t run) const;

  /// Adds each loop of `part` to that of `whole`, after showing both to `note`. `part` is then empty.
  void merge(MatchSet& part, const MatchSet& whole,
             void (*note)(Piece& whole, const Piece& part, const Digest& run));

 private:
  std::span<const Digest> runs_;
  std::unordered_map<const Piece*, MatchSet*> set_of_;
};

/// Whether every run that has `part` has `whole` too.
bool covers(const MatchSet& whole, const MatchSet& part);

}  // namespace loopglass::profile::compare
