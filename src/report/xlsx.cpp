#include <array>

#include "report/report.h"
#include "report/wording.h"
#include "report/workbook.h"
#include "support/text.h"

namespace loopglass::report {
namespace {

/// A cell holds a bare number, so its heading gives the unit.
std::string_view suffix_of(Unit unit) {
  switch (unit) {
    case Unit::percent: return " (%)";
    case Unit::seconds: return " (s)";
    case Unit::bytes: return " (bytes)";
    default: return "";
  }
}

template <class Row>
Sheet table_sheet(std::string name, const std::vector<Column<Row>>& columns, const std::vector<Row>& rows) {
  Sheet sheet{.name = std::move(name)};
  for (const auto& column : columns) {
    sheet.headings.push_back({column.title + std::string(suffix_of(column.unit)), column.unit});
  }
  for (const Row& row : rows) {
    auto& cells = sheet.rows.emplace_back();
    for (const auto& column : columns) cells.push_back(column.value(row));
  }
  return sheet;
}

template <class Row>
void explain(Sheet& glossary, const std::string& sheet_name, const std::vector<Column<Row>>& columns) {
  for (const auto& column : columns)
    glossary.rows.push_back({sheet_name, column.title, column.key, column.help});
}

Sheet notes_sheet(const Report& report) {
  Sheet sheet{.name = "Notes", .headings = {{"Subject"}, {"Note"}}};
  const auto add = [&](std::string subject, std::string note) {
    if (!note.empty()) sheet.rows.push_back({std::move(subject), std::move(note)});
  };
  if (const auto& run = report.profile.run) {
    add("Run", run->name);
    add("Command", shell_words(run->command));
    add("Window", window_sentence(*run));
  }
  add("CPU", report.profile.cpu->name());
  for (const std::string& warning : report.warnings()) add("Warning", warning);
  add("Threshold", discarded_notice(report.profile.discarded_loops));
  return sheet;
}

}  // namespace

void write_xlsx(std::ostream& out, const Report& report) {
  const auto for_loops = loop_columns(report);
  const auto for_functions = function_columns(report);
  Sheet glossary{.name = "Columns", .headings = {{"Sheet"}, {"Column"}, {"Key in JSON"}, {"Meaning"}}};
  explain(glossary, "Loops", for_loops);
  explain(glossary, "Functions", for_functions);
  out << make_workbook(std::array{table_sheet("Loops", for_loops, report.profile.loops),
                                  table_sheet("Functions", for_functions, report.profile.functions),
                                  notes_sheet(report), std::move(glossary)});
}

}  // namespace loopglass::report
