#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/quality/quality.h"
#include "code/binary/users_line.h"

namespace loopglass::quality {

enum class Version : std::uint8_t { main, peel, tail, alternate };

struct LoopFacts {
  const std::optional<binary::SourceRange>& source;
  const Quality& quality;
};

struct LoopVersion {
  flow::LoopId main = 0;  // Shared by the binary versions of one source loop.
  Version version = Version::main;
};

/// Groups one function's loops by the source loop that they came from. Both lists are by LoopId.
std::vector<LoopVersion> group_versions(const flow::FunctionFlow& flow, std::span<const LoopFacts> loops);

}  // namespace loopglass::quality
