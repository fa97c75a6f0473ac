#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace loopglass::import {

struct PerfImport {
  std::filesystem::path file;
  std::filesystem::path folder;
  std::string name;
  std::string host_cpu;  // LLVM's name for this machine's CPU, used if the file was recorded on its like.
};

struct Imported {
  std::uint64_t samples = 0;
  std::vector<std::string> warnings;
};

/// Makes a new experiment from the output of `perf record`. If it throws, it leaves no experiment.
Imported import_perf_data(const PerfImport& request);

}  // namespace loopglass::import
