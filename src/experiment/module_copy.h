#pragma once

#include <filesystem>
#include <optional>

#include "experiment/elf_file.h"

// One module's folder in an experiment. Its copy is named after the hash of its content, so damage shows.
namespace loopglass::experiment {

/// Copies `file` into `kept`, unless another rank has taken that on. With `original`, the path that it ran
/// from, its debug files are copied too. Throws Error.
void copy_module(const OpenFile& file, const std::filesystem::path& kept,
                 const std::optional<std::filesystem::path>& original);

std::optional<std::filesystem::path> intact_copy(const std::filesystem::path& kept);

}  // namespace loopglass::experiment
