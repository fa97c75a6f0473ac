#pragma once

#include <cstddef>

// Bounds on one recording, far above anything real, so that a bad file cannot ask for unbounded memory or
// time. docs/experiment-format.md lists them.
namespace loopglass::experiment::limits {

inline constexpr std::size_t chunk_bytes = std::size_t{64} << 20;
inline constexpr std::size_t table_bytes = std::size_t{512} << 20;  // All table chunks, uncompressed.
inline constexpr std::size_t bad_chunks = 1000;
inline constexpr std::size_t list_items = std::size_t{1} << 22;
inline constexpr std::size_t samples_per_chunk = 65536;
inline constexpr std::size_t stack_bytes = 65536;

inline constexpr std::size_t metrics = 256;
inline constexpr std::size_t modules = std::size_t{1} << 20;
inline constexpr std::size_t processes = std::size_t{1} << 22;
inline constexpr std::size_t threads = std::size_t{1} << 24;
inline constexpr std::size_t locations = std::size_t{1} << 24;
inline constexpr std::size_t paths = std::size_t{1} << 24;
inline constexpr std::size_t notes = 1000;

}  // namespace loopglass::experiment::limits
