#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/report.h"

namespace loopglass::report::page {

/// A source file that the debug information names.
struct WantedSource {
  std::string path;
  std::int64_t binary_modified_unix_ns = 0;  // 0 if unknown.
  bool in_library = false;
};

struct Source {
  std::optional<std::string> text;
  std::string problem;  // Why there is no text, as sentences.
  bool is_newer_than_binary = false;
};

/// One for each wanted file. The first come first when there is not room for all.
std::vector<Source> load_sources(const profile::Profile& profile, const std::vector<WantedSource>& wanted,
                                 const SourceOptions& options);

}  // namespace loopglass::report::page
