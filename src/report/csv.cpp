#include "report/csv.h"

#include <array>
#include <charconv>

#include "report/rounding.h"

namespace loopglass::report {
namespace {

class CellWriter {
 public:
  explicit CellWriter(std::string& out) : out_(out) {}

  void operator()(std::monostate /*unknown*/) const {}
  void operator()(bool flag) const { out_ += flag ? "true" : "false"; }
  void operator()(std::int64_t number) const { append_number(number); }
  void operator()(double number) const {
    // Most figures are whole, and an integer prints several times faster.
    if (number == std::trunc(number) && std::abs(number) < 1e15) {
      append_number(static_cast<std::int64_t>(number));
    } else if (std::isfinite(number)) {
      append_number(rounded(number));
    }
  }
  void operator()(const std::string& text) const {
    const bool quoted = text.find_first_of(",\"\r\n") != std::string::npos;
    if (quoted) out_ += '"';
    if (text.find_first_of("=+-@\t\r") == 0) out_ += '\'';
    for (const char c : text) out_.append(c == '"' ? 2 : 1, c);
    if (quoted) out_ += '"';
  }

 private:
  template <class Number>
  void append_number(Number number) const {
    std::array<char, 32> digits;
    out_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }

  std::string& out_;
};

}  // namespace

void append_csv_row(std::string& out, std::span<const Value> cells) {
  for (const Value& cell : cells) {
    if (&cell != cells.data()) out += ',';
    std::visit(CellWriter(out), cell);
  }
  out += '\n';
}

void write_csv(std::ostream& out, const Report& report) {
  write_csv_table<profile::Loop>(out, loop_columns(report), report.profile.loops);
}

}  // namespace loopglass::report
