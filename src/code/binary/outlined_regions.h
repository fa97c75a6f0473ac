#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "code/binary/image.h"
#include "code/binary/module.h"

// The functions that compilers outline from OpenMP regions and tasks.
namespace loopglass::binary {

/// What such a function's symbol says.
struct OutlinedRegion {
  std::string_view parent;  // The symbol of the function that holds it; empty where clang leaves it out.
  std::string_view number;
  bool is_task = false;
};

std::optional<OutlinedRegion> parse_region(std::string_view symbol);

/// Sets Function::parent_symbol where a region's own symbol lacks it, from the code that refers to the
/// region. `functions` are by entry.
void find_region_parents(std::span<Function> functions, const Image& image, const ElfFile& file);

}  // namespace loopglass::binary
