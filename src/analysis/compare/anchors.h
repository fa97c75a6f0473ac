#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/compare/digest.h"

// A vectorizer may give all of a loop's instructions, even its exit test, the lines of an inlined callee. One
// build then has the loop in the callee and another in the caller. Such a loop is matched by the line of the
// call, which is its anchor; it is still shown where its report places it.
namespace loopglass::profile::compare {

/// A run's profile, without its code and call paths, so that many fit in memory.
struct AnchoredRun {
  Profile profile;  // Each loop's `source` is its anchor.
  /// For the main version of each innermost loop that is placed in an inlined function: see calls_above.
  std::map<LoopId, std::vector<binary::SourceRange>> calls;
  ReportedPlaces reported;
};

/// With every loop anchored at its own place.
AnchoredRun prepare_anchors(Profile profile, const binary::LibraryFolders& libraries);

/// Anchors at their calls the loops that another run has in the calling function.
void anchor_at_calls(std::span<AnchoredRun> runs);

}  // namespace loopglass::profile::compare
