#pragma once

#include "analysis/compare/comparison.h"
#include "report/columns.h"

namespace loopglass::report::compare {

/// The columns of a comparison, by how often each appears in a row.
struct Columns {
  std::vector<Column<profile::compare::Row>> once;
  std::vector<Column<profile::compare::Side>> by_run;
  std::vector<Column<profile::compare::Outcome>> by_variant;
};

/// Those of a report's loops that a comparison has once a run.
std::vector<Column<profile::Loop>> borrowed_columns(const Report& report);

Columns columns_of(const profile::compare::Comparison& comparison);

/// Unknown where the run has no sample in the row's code.
Value value_in_run(const Column<profile::compare::Side>& column,
                   const profile::compare::Comparison& comparison, const profile::compare::Row& row,
                   std::size_t run);

}  // namespace loopglass::report::compare
