#pragma once

#include <cstdint>
#include <string_view>

namespace loopglass {

/// Experiments store these numbers.
enum class Architecture : std::uint8_t { x86_64 = 0, aarch64 = 1 };

#ifdef __aarch64__
inline constexpr Architecture host_architecture = Architecture::aarch64;
#else
inline constexpr Architecture host_architecture = Architecture::x86_64;
#endif

constexpr std::string_view name_of(Architecture architecture) {
  return architecture == Architecture::x86_64 ? "x86-64" : "AArch64";
}

}  // namespace loopglass
