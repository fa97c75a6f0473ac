#include "report/csv.h"

#include <fmt/core.h>

#include "report/compare/columns.h"
#include "report/compare/writers.h"

namespace loopglass::report::compare {
namespace {

using profile::compare::Row;

/// Each column once for each run or variant: "time_s[before]", "by_variant.speedup[after]".
std::vector<Column<Row>> flatten(const Columns& columns, const Comparison& comparison) {
  std::vector<Column<Row>> flat = columns.once;
  for (const auto& column : columns.by_run) {
    for (std::size_t run = 0; run < comparison.runs().size(); ++run) {
      flat.push_back(
          {.key = fmt::format("{}[{}]", column.key, comparison.runs()[run].run.name),
           .value = [&, run](const Row& row) { return value_in_run(column, comparison, row, run); }});
    }
  }
  for (const auto& column : columns.by_variant) {
    for (std::size_t variant = 0; variant < comparison.variants.size(); ++variant) {
      flat.push_back({.key = fmt::format("by_variant.{}[{}]", column.key, comparison.variants[variant].name),
                      .value = [&, variant](const Row& row) { return column.value(row.outcomes[variant]); }});
    }
  }
  return flat;
}

}  // namespace

void write_csv(std::ostream& out, const Comparison& comparison) {
  const Columns columns = columns_of(comparison);
  write_csv_table<Row>(out, flatten(columns, comparison), comparison.rows);
}

}  // namespace loopglass::report::compare
