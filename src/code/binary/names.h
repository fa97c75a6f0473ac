#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "code/binary/users_line.h"

namespace loopglass::binary {

/// A short name from the symbol alone: "advect [OpenMP region 3]", "solver::sweep".
std::string short_name(std::string_view symbol);

/// "unnamed at 0x1130"
std::string unnamed_function_name(LinkAddress entry);

struct FunctionName {
  /// Short, and tells kernels apart. A library's template that only runs the user's lambda is named after
  /// that: "lambda in Scattering". An unnamed function is named after its address.
  std::string text;
  std::string base;                          // Without the notes in brackets; empty if it is unnamed.
  std::optional<std::string> region_parent;  // Of an OpenMP region: `text` without the region's note.
  std::string symbol;                        // Demangled, whole.
  std::vector<std::string> folded_with;      // The same of the other functions that share its code.
};

FunctionName name_function(const Function& function, const DebugInfo& debug, const LibraryFolders& libraries);

/// Compilers and linkers fold functions with identical code into one, and nothing tells which of them ran.
/// This leads with the one whose lines the code has, and notes the others: "sweep_x [or sweep_y]".
FunctionName name_with_aliases(const Function& function, const DebugInfo& debug,
                               const LibraryFolders& libraries);

/// Whether a compiler outlined this function from an OpenMP region.
bool is_openmp_region(std::string_view symbol);

/// Whether the symbol is one of the well-known functions that never return.
bool never_returns(std::string_view symbol);

}  // namespace loopglass::binary
