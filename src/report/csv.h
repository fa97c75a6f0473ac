#pragma once

#include <algorithm>
#include <ostream>
#include <span>
#include <string>

#include "report/columns.h"

namespace loopglass::report {

/// Appends one row and its line end. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe.
void append_csv_row(std::string& out, std::span<const Value> cells);

/// The columns' keys, then a line for each row.
template <class Row>
void write_csv_table(std::ostream& out, std::span<const Column<Row>> columns, std::span<const Row> rows) {
  std::vector<Value> cells(columns.size());
  std::string line;
  const auto write_row = [&](const auto& cell_of) {
    std::ranges::transform(columns, cells.begin(), cell_of);
    line.clear();
    append_csv_row(line, cells);
    out << line;
  };
  write_row([](const auto& column) { return Value(column.key); });
  for (const Row& row : rows) write_row([&](const auto& column) { return column.value(row); });
}

}  // namespace loopglass::report
