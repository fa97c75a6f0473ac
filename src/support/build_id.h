#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/bytes.h"

// How a build of an ELF file is named, and where its separate debug file is installed.
namespace loopglass {

inline constexpr std::string_view system_debug_folder = "/usr/lib/debug";

/// The section .debug_sup names its file after a version and a flag.
inline constexpr std::size_t debug_sup_name_offset = 3;

/// Two lower-case digits a byte, as build ids are written.
std::string in_hex(Bytes bytes);

/// From a section or segment of notes with this alignment. In hex; empty if it has none.
std::string build_id_in(Bytes notes, std::uint64_t alignment);

/// ".build-id/ab/cdef" for the id "abcdef", which must have more than two digits.
std::filesystem::path build_id_stem(const std::string& id);

/// Where the file that .gnu_debuglink names may be, for a module in `folder`.
std::vector<std::filesystem::path> debug_link_paths(const std::filesystem::path& folder,
                                                    const std::filesystem::path& name);

}  // namespace loopglass
