#pragma once

#include <filesystem>

namespace loopglass::workflow {

/// Notes in the experiment how this process was started.
void note_recorder(const std::filesystem::path& folder);

/// Copies into the experiment the source files that its first recording's samples and call paths lie in.
void keep_sampled_sources(const std::filesystem::path& folder);

}  // namespace loopglass::workflow
