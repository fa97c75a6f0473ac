#pragma once

#include <ostream>
#include <span>
#include <string>

#include "report/columns.h"

namespace loopglass::report {

/// Appends one row and its line end. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe.
void append_csv_row(std::string& out, std::span<const Value> cells);

}  // namespace loopglass::report
