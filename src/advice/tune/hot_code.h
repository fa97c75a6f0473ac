#pragma once

#include <set>

#include "advice/tune/builder.h"
#include "analysis/profile/profile.h"

// A look at a build before any time is spent on running it.
namespace loopglass::tune {

/// The linker's names of the functions that take the time, by the real path of their binary.
using HotFunctions = std::map<std::filesystem::path, std::set<std::string>>;

HotFunctions hot_functions_of(const profile::Profile& profile);

struct HotCode {
  /// By function: its instructions, without what depends on where they lie.
  std::map<std::string, std::string> instructions;
  std::set<std::vector<std::string>> recorded_flags;
};

HotCode hot_code_in(const Binaries& binaries, const HotFunctions& functions);

}  // namespace loopglass::tune
