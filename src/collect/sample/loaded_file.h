#pragma once

#include "collect/sample/observation.h"
#include "support/descriptor.h"

namespace loopglass::sample {

/// For a file that can no longer be opened: an ELF file in memory, made of the parts that the process has
/// loaded. It has the code and the exported symbols, but no debug information. Empty if they cannot be read.
Descriptor copy_loaded_file(const CodeMapped& mapping, std::uint32_t pid);

}  // namespace loopglass::sample
