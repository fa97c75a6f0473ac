#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "report/report.h"

namespace loopglass::report {

/// std::monostate is an unknown figure.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

enum class Unit : std::uint8_t {
  text,
  id,
  flag,
  count,
  number,
  percent,
  seconds,
  speedup,
  bytes,
  cycles,
  gflops
};

std::string_view name_of(Unit unit);

/// A column is defined once, so that no two formats can disagree about it.
template <class Row>
struct Column {
  std::string key;  // Its path in JSON, joined by dots.
  std::string title;
  Unit unit = Unit::number;
  std::string help;
  std::function<Value(const Row&)> value;
};

/// What follows it in a key is an event's name, dots and all.
inline constexpr std::string_view event_key_prefix = "events.";

/// The columns refer to the report, which must outlive them.
std::vector<Column<profile::Loop>> loop_columns(const Report& report);
std::vector<Column<profile::Function>> function_columns(const Report& report);

/// The definition of each column, as a page of the manual.
void write_column_guide(std::ostream& out);

}  // namespace loopglass::report
