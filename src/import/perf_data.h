#pragma once

#include <filesystem>

namespace loopglass::import {

/// Makes a new experiment in `folder` from the output of `perf record`.
void import_perf_data(const std::filesystem::path& file, const std::filesystem::path& folder);

}  // namespace loopglass::import
