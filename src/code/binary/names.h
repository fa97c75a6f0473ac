#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "code/binary/users_line.h"

namespace loopglass::binary {

/// The whole demangled symbol, or the symbol itself if it is not mangled.
std::string demangle(std::string_view symbol);

/// A short name from the symbol alone: "advect [OpenMP region 3]", "solver::sweep".
std::string short_name(std::string_view symbol);

struct FunctionName {
  /// Short, and tells kernels apart. A library's template that only runs the user's lambda is named after
  /// that: "lambda in Scattering". An unnamed function is named after its address.
  std::string text;
  std::string base;                          // Without the notes in brackets; empty if it is unnamed.
  std::optional<std::string> region_parent;  // Of an OpenMP region: `text` without the region's note.
};

FunctionName name_function(const Function& function, const DebugInfo& debug, const LibraryFolders& libraries);

/// Whether a compiler outlined this function from an OpenMP region.
bool is_openmp_region(std::string_view symbol);

/// Whether the symbol is one of the well-known functions that never return.
bool never_returns(std::string_view symbol);

}  // namespace loopglass::binary
