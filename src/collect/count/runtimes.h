#pragma once

#include "code/binary/elf_file.h"

namespace loopglass::count {

/// Throws Error if the module holds the runtime of a language whose code works only where it was linked.
void check_code_can_move(const binary::ElfFile& file);

/// Whether the module calls libseccomp to install a filter.
bool imports_seccomp_library(const binary::ElfFile& file);

}  // namespace loopglass::count
