#pragma once

#include <string>
#include <string_view>

// Each substitution in a mangled name can double what it stands for, so a symbol of a few hundred bytes may
// demangle to gigabytes. A name of more than 100,000 characters is therefore left mangled.
namespace loopglass::binary {

/// The whole demangled symbol, or the symbol itself if it is not mangled or is past the limit.
std::string demangle(std::string_view symbol);

/// A C++ function's qualified name, without its return type and parameters. Empty if it cannot be demangled.
std::string demangled_function_name(std::string_view symbol);

}  // namespace loopglass::binary
