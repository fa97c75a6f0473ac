#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loopglass::report {

std::string gzip(std::string_view content);

struct ArchivedFile {
  std::string name;
  std::string content;
};

/// A ZIP archive. Throws Error past the plain format's 4 GB.
std::string zip(const std::vector<ArchivedFile>& files);

}  // namespace loopglass::report
