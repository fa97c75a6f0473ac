#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loopglass::workflow {

/// Runs the program again, and adds exact counts of its hot code to the experiment. Returns its exit status.
/// Throws only before it has started.
int count(const std::filesystem::path& folder, const std::vector<std::string>& command);

}  // namespace loopglass::workflow
