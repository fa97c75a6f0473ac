#include "advice/advisor/source_edits.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace loopglass::advice {
namespace {

/// A `collapse` this near may take the loop in.
constexpr std::uint32_t collapse_reach = 4;

std::string_view line_at(const LoopText& text, std::uint32_t number) {
  const std::string_view line = number >= 1 && number <= text.lines.size() ? text.lines[number - 1] : "";
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

/// In lower case, without what stands between them.
std::vector<std::string> identifiers_of(std::string_view line) {
  std::string plain(line);
  for (char& letter : plain) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isalnum(code) != 0 || letter == '_' ? static_cast<char>(std::tolower(code)) : ' ';
  }
  return loopglass::words_of(plain);
}

bool mentions(std::string_view line, std::string_view word) {
  return std::ranges::count(identifiers_of(line), word) > 0;
}

std::string_view indent_of(std::string_view line) { return line.substr(0, line.find_first_not_of(" \t")); }

bool is_counted_loop(const LoopText& text, std::uint32_t number) {
  const std::string_view line = line_at(text, number);
  const std::string_view statement = line.substr(indent_of(line).size());
  const std::vector<std::string> words = identifiers_of(statement);
  if (words.empty() || std::isalpha(static_cast<unsigned char>(statement.front())) == 0) return false;
  if (text.is_fortran)
    return words[0] == "do" && !mentions(line, "while") && !mentions(line, "concurrent") && words.size() > 1;
  return words[0] == "for" && std::ranges::count(words, "for") == 1 && std::ranges::count(line, ';') >= 2;
}

bool is_directive(std::string_view line) {
  const std::string_view statement = line.substr(indent_of(line).size());
  return statement.starts_with('#') || statement.starts_with("!$") ||
         statement.find("_Pragma") != std::string_view::npos;
}

/// An `omp for` or `omp do` that stands whole on its line.
bool shares_work(std::string_view line, bool is_fortran) {
  const bool goes_on = line.ends_with('\\') || line.ends_with('&') ||
                       line.find('/') != std::string_view::npos || std::ranges::count(line, '!') > 1;
  return is_directive(line) && !goes_on && mentions(line, "omp") && !mentions(line, "end") &&
         mentions(line, is_fortran ? "do" : "for");
}

}  // namespace

std::optional<Edit> simd_edit(const LoopText& text) {
  std::vector<std::uint32_t> headers;
  for (std::uint32_t line = text.loop.first_line;
       line <= std::min<std::size_t>(text.loop.last_line, text.lines.size()); ++line) {
    if (is_counted_loop(text, line)) headers.push_back(line);
  }
  // A header may have no instruction of its own.
  if (headers.empty() && is_counted_loop(text, text.loop.first_line - 1))
    headers.push_back(text.loop.first_line - 1);
  if (headers.size() != 1) return std::nullopt;
  const std::uint32_t header = headers.front();
  for (std::uint32_t above = 1; above <= std::min(collapse_reach, header); ++above) {
    if (mentions(line_at(text, header - above), "collapse")) return std::nullopt;
  }

  const std::string_view before = line_at(text, header - 1);
  if (!is_directive(before) && !before.ends_with('\\') && !line_at(text, header - 2).ends_with('\\')) {
    // Fixed-form Fortran wants it in the first column.
    return Edit{
        text.loop.file, header, 0,
        text.is_fortran ? "!$omp simd" : std::string(indent_of(line_at(text, header))) + "#pragma omp simd"};
  }
  // Fortran's closing directive would have to change too.
  if (text.is_fortran || !shares_work(before, false) || mentions(before, "simd") ||
      mentions(before, "ordered"))
    return std::nullopt;
  return Edit{text.loop.file, header - 1, 1, std::string(before).insert(before.find(" for") + 4, " simd")};
}

std::optional<Edit> schedule_edit(const LoopText& text) {
  // Compilers give the loop's control the directive's line, or the header's, or neither.
  for (const std::uint32_t line :
       {text.loop.first_line, text.loop.first_line - 1, text.loop.first_line - 2}) {
    const std::string_view directive = line_at(text, line);
    if (!shares_work(directive, text.is_fortran) || !is_counted_loop(text, line + 1)) continue;
    // Without a barrier, the next loop may count on each thread getting the same iterations.
    if (mentions(directive, "schedule") || mentions(directive, "nowait")) return std::nullopt;
    return Edit{text.loop.file, line, 1, std::string(directive) + " schedule(dynamic)"};
  }
  return std::nullopt;
}

}  // namespace loopglass::advice
