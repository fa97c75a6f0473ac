#pragma once

#include <optional>
#include <type_traits>

#include "report/columns.h"

namespace loopglass::report {

template <class T>
Value to_value(const T& figure) {
  if constexpr (std::is_same_v<T, Value>) {
    return figure;
  } else if constexpr (std::is_same_v<T, bool>) {
    return Value(std::in_place_type<bool>, figure);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(figure);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<double>(figure);
  } else {
    return figure.empty() ? Value() : Value(std::string(figure));
  }
}

template <class T>
Value to_value(const std::optional<T>& figure) {
  return figure ? to_value(*figure) : Value();
}

/// Adds columns that read one part of a row. Where a row lacks the part, they are all unknown.
template <class Row, class Part>
class ColumnGroup {
 public:
  using Select = std::function<const Part*(const Row&)>;

  ColumnGroup(std::vector<Column<Row>>& columns, std::string key_prefix, Select select)
      : columns_(columns), key_prefix_(std::move(key_prefix)), select_(std::move(select)) {}

  /// `read` is a member of the part, or a function of it.
  template <class Read>
  void add(std::string_view key, std::string_view title, Unit unit, std::string_view help,
           const Read& read) const {
    add_erased(key, title, unit, help,
               [read](const Part& part) { return to_value(std::invoke(read, part)); });
  }

  template <class Inner>
  ColumnGroup<Row, Inner> within(std::string_view key_prefix, Inner Part::* member) const {
    return narrow<Inner>(key_prefix, [member](const Part& part) { return &(part.*member); });
  }

  template <class Inner>
  ColumnGroup<Row, Inner> within(std::string_view key_prefix, std::optional<Inner> Part::* member) const {
    return narrow<Inner>(key_prefix,
                         [member](const Part& part) { return part.*member ? &*(part.*member) : nullptr; });
  }

  template <class Inner, class Find>
  ColumnGroup<Row, Inner> narrow(std::string_view key_prefix, Find find) const {
    return {columns_, key_prefix_ + std::string(key_prefix),
            [select = select_, find](const Row& row) -> const Inner* {
              const Part* part = select(row);
              return part == nullptr ? nullptr : find(*part);
            }};
  }

 private:
  void add_erased(std::string_view key, std::string_view title, Unit unit, std::string_view help,
                  std::function<Value(const Part&)> read) const {
    columns_.push_back({key_prefix_ + std::string(key), std::string(title), unit, std::string(help),
                        [select = select_, read = std::move(read)](const Row& row) {
                          const Part* part = select(row);
                          return part == nullptr ? Value() : read(*part);
                        }});
  }

  std::vector<Column<Row>>& columns_;
  std::string key_prefix_;
  Select select_;
};

/// The group that reads the row itself, or its base class.
template <class Part, class Row>
ColumnGroup<Row, Part> group_of(std::vector<Column<Row>>& columns) {
  return {columns, "", [](const Row& row) -> const Part* { return &row; }};
}

/// Columns that loops and functions share.
using FigureColumns = std::vector<Column<profile::Figures>>;
FigureColumns quality_columns();

}  // namespace loopglass::report
