#include <fmt/core.h>

#include <algorithm>

#include "report/columns.h"

namespace loopglass::report {
namespace {

template <class Row>
void write_table(std::ostream& out, std::string_view heading, const std::vector<Column<Row>>& columns) {
  out << "\n## " << heading << "\n\n| Key | Title | Meaning |\n|---|---|---|\n";
  for (const Column<Row>& column : columns)
    out << fmt::format("| `{}` | {} | {} |\n", column.key, column.title, column.help);
}

}  // namespace

void write_column_guide(std::ostream& out) {
  const Report empty;
  const auto of_loops = loop_columns(empty);
  auto of_functions = function_columns(empty);
  std::erase_if(of_functions, [&](const auto& column) {
    return std::ranges::any_of(
        of_loops, [&](const auto& shared) { return shared.key == column.key && shared.help == column.help; });
  });
  out << "# Columns\n\nThis page is the output of `loopglass columns`. A key is the column's name in CSV "
         "and, split at\n"
         "its dots, its path in JSON. An unknown figure is empty in CSV and `null` in JSON. Each recorded\n"
         "event adds a column `events.NAME`.\n";
  write_table(out, "Loops Index", of_loops);
  write_table(out, "Functions", of_functions);
  out << "\nA function also has the loops' columns for its source, threads, quality, counts, roofline and "
         "advice.\n"
         "Its quality and advice are those of its code outside loops, for one call.\n";
}

}  // namespace loopglass::report
