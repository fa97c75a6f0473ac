#pragma once

#include <string>

#include "analysis/profile/profile.h"

namespace loopglass::profile {

/// "solver.f90:139-302"
std::string location_of(const binary::SourceRange& source);
/// Its lines, or without debug information "libm.so.6+0x2a40".
std::string location_of(const Profile& profile, const Loop& loop);
/// "main.c:12", or the calling function where there is no line.
std::string location_of(const CallSite& site);
/// For a library's loop, the user's hottest call site.
std::string users_location_of(const Profile& profile, const Loop& loop);

/// Whether the user wrote none of this code, so that its caller is the place to look.
bool is_library_code(const Profile& profile, const Function& function, const Figures& figures);

/// Of all its instructions, with those of its nested loops.
std::vector<LinkAddress> addresses_of(const FunctionCode& code, const Loop& loop);

/// Where the user wrote it. Every command places a loop by this.
std::optional<binary::SourceRange> place_loop(const FunctionCode& code, const Loop& loop,
                                              const binary::LibraryFolders& libraries);

/// The user's calls at which its place is inlined, the nearest first.
std::vector<binary::SourceRange> calls_above(const FunctionCode& code, const Loop& loop,
                                             const binary::LibraryFolders& libraries);

/// Compilers outline and number OpenMP regions differently, so a region goes by the function that holds it.
inline const std::string& source_function_of(const binary::SourceRange& place) {
  return place.region_parent.empty() ? place.function : place.region_parent;
}

}  // namespace loopglass::profile
