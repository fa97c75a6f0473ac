#pragma once

#include <span>

#include "code/binary/debug_tables.h"

namespace loopglass::binary::dwarf {

/// Reads only the compile units that hold `functions`. It may crash on a damaged file: see run_isolated.
DebugTables extract_tables(const Module& module, std::span<const Function* const> functions);

}  // namespace loopglass::binary::dwarf
