#pragma once

#include <vector>

#include "analysis/profile/profile.h"

// What a loop's code tells of where it is written. Each loop must be placed in the user's source.
namespace loopglass::profile::compare {

/// The lines of its own statement, if its exit test shows them to be in a caller of its place; else its
/// place.
binary::SourceRange place_of_statement(const FunctionCode& code, const Loop& loop,
                                       const binary::LibraryFolders& libraries);

/// The user's calls at which its place is inlined, the nearest first.
std::vector<binary::SourceRange> calls_above(const FunctionCode& code, const Loop& loop,
                                             const binary::LibraryFolders& libraries);

}  // namespace loopglass::profile::compare
