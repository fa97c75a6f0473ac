#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace loopglass::report {

enum class Style : std::uint8_t { plain, bold, dim, good, warning };

struct TableColumn {
  std::string title;
  bool is_text = false;  // Aligned left, and cut short if the table is too wide.
  int drop_order = 0;    // If positive, dropped from a narrow table; the highest first.
};

struct TableRow {
  std::vector<std::string> cells;
  Style style = Style::plain;
};

/// Lays text out for a terminal. Control characters in what it is given never reach the terminal.
class Terminal {
 public:
  Terminal(std::ostream& out, const TextOptions& options) : out_(out), options_(options) {}

  void heading(std::string_view text);
  /// Wrapped at spaces. `lead` starts the first line, and the others are indented as far.
  void paragraph(std::string_view text, std::string_view lead = "  ", Style style = Style::plain);
  /// Under a heading of their own, if there are any.
  void warnings(const std::vector<std::string>& sentences);
  /// Columns with no text in any row are left out.
  void table(std::vector<TableColumn> columns, std::vector<TableRow> rows);

 private:
  void line(std::string_view text, Style style);

  std::ostream& out_;
  TextOptions options_;
};

/// "0.31", "12.4", "1234": about three digits, never an exponent.
std::string short_number(double figure);

}  // namespace loopglass::report
