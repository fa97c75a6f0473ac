#pragma once

#include <algorithm>
#include <vector>

#include "report/json.h"
#include "report/numbering.h"
#include "report/unknowns.h"

namespace loopglass::report::page {

/// Why each null figure of each row is unknown. Rows share their sets of reasons, so this stays small however
/// many there are. web/src/core/columns.ts reads it.
template <class Row>
Json reasons_json(const Report& report, const std::vector<Row>& rows, std::vector<Column<Row>> columns) {
  const auto is_null = [](const Column<Row>& column, const Row& row) {
    return std::holds_alternative<std::monostate>(column.value(row));
  };
  // The page of an analysis has no column for what only a run can tell.
  std::erase_if(columns, [&](const Column<Row>& column) {
    return !report.profile.run &&
           std::ranges::all_of(rows, [&](const Row& row) { return is_null(column, row); });
  });
  using Set = std::vector<std::pair<std::string_view, std::size_t>>;
  Numbering<std::string> reasons;
  Numbering<Set> sets;
  Json set_of_row = array_of(rows, [&](const Row& row) {
    Set set;
    for (const Column<Row>& column : columns) {
      if (!is_null(column, row)) continue;
      const std::string reason = why_unknown(report, row, column.key);
      if (!reason.empty()) set.emplace_back(column.key, reasons.number_of(reason));
    }
    return sets.number_of(set);
  });
  const auto set_json = [](const Set& set) {
    Json json = Json::object();
    for (const auto& [key, reason] : set) json[std::string(key)] = reason;
    return json;
  };
  return {{"reasons", reasons.values()},
          {"sets", array_of(sets.values(), set_json)},
          {"rows", std::move(set_of_row)}};
}

}  // namespace loopglass::report::page
