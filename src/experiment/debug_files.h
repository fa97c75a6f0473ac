#pragma once

#include <filesystem>
#include <vector>

#include "experiment/elf_file.h"

namespace loopglass::experiment {

/// The separate debug files of the module at `path`: by debug link and build id, a dwz supplement, and split
/// DWARF. Most are found by name alone; whoever reads them checks that they belong to the build.
std::vector<std::filesystem::path> find_debug_files(const ElfFile& elf, const std::filesystem::path& path);

}  // namespace loopglass::experiment
