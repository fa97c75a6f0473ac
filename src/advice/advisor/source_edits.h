#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "advice/rules/remedy.h"
#include "code/binary/users_line.h"

// Directives as edits. Where the text is not plain enough to be sure of the place, there is no edit.
namespace loopglass::advice {

struct LoopText {
  std::span<const std::string_view> lines;  // Of its whole file.
  const binary::SourceRange& loop;
  bool is_fortran = false;
};

/// Puts `omp simd` before an innermost loop, or merges it with the worksharing directive that is there.
std::optional<Edit> simd_edit(const LoopText& text);
/// Adds `schedule(dynamic)` to the worksharing directive of an outermost loop.
std::optional<Edit> schedule_edit(const LoopText& text);

}  // namespace loopglass::advice
