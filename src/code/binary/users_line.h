#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "code/binary/debug_info.h"

namespace loopglass::binary {

/// Tells the source files of libraries from the user's own.
struct LibraryFolders {
  std::vector<std::string> extra;  // Folder names or paths, beside the built-in ones.

  /// The folders that `file` shares with `build_directory` hold the whole project, so their names do not
  /// count.
  bool contains(std::string_view file, std::string_view build_directory = {}) const;
  bool contains(const Frame& frame) const { return contains(frame.file, frame.build_directory); }
};

struct SourceRange {
  std::string file;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  std::string function;        // The function, perhaps inlined, whose lines these are.
  std::uint64_t instance = 0;  // As Frame::instance.
  bool in_library = false;     // No frame of the user's was left.
  /// Where a library wrote the code, if the user wrote only the call that was inlined.
  std::shared_ptr<const SourceRange> inlined_from;
  std::string region_parent;        // If `function` is an OpenMP region, the function that holds its text.
  std::uint16_t folders_shown = 0;  // Before the file's name, to tell it from others of that name.
};

/// The one line of a frame.
SourceRange range_of(const Frame& frame);

/// The share of the lines that either spans which both do, once `a` has moved down by `shift`.
double line_overlap(const SourceRange& a, const SourceRange& b, std::int64_t shift = 0);

/// Where the user wrote the code whose instructions are at `addresses`: a loop's, or a function's.
/// `exit_tests` are the branches that leave a loop, which show whose statement it is.
std::optional<SourceRange> place_code(const DebugInfo& debug, std::span<const LinkAddress> addresses,
                                      const LibraryFolders& libraries,
                                      std::span<const LinkAddress> exit_tests = {});

/// The deepest frame of one instruction that is in the user's code.
std::optional<Frame> users_frame(const DebugInfo& debug, LinkAddress address,
                                 const LibraryFolders& libraries);

}  // namespace loopglass::binary
