#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/profile/profile.h"

// A report places a loop in an inlined callee that has nearly all its instructions. That share changes from
// build to build, and other loops may call the same function, so a comparison moves such loops to the caller.
namespace loopglass::profile::compare {

/// A run's profile, without its code and call paths, so that many fit in memory.
struct PlacedRun {
  Profile profile;
  /// For the main version of each innermost loop that is placed in an inlined function: see calls_above.
  std::map<LoopId, std::vector<binary::SourceRange>> calls;
};

/// Moves the loops whose own code shows that they are written in a caller.
PlacedRun place_at_statements(Profile profile, const binary::LibraryFolders& libraries);

/// Moves the loops that another run has in a caller. A vectorizer may give even the exit test a callee's
/// line.
void agree_on_places(std::span<PlacedRun> runs);

}  // namespace loopglass::profile::compare
