#pragma once

#include <span>
#include <vector>

#include "code/binary/image.h"
#include "code/binary/module.h"
#include "code/binary/unwind_tables.h"

namespace loopglass::binary {

/// Divides the code into functions, by entry. `symbols` are sorted; `unwind_entries` are in their table's
/// order.
std::vector<Function> find_functions(const ElfFile& file, const Image& image, std::span<const Symbol> symbols,
                                     std::span<const UnwindEntry> unwind_entries);

}  // namespace loopglass::binary
