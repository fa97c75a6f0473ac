#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Whether two runs of a program gave the same results.
namespace loopglass::tune {

/// What a run wrote, by stream or file.
using Outputs = std::map<std::string, std::string>;

struct Difference {
  std::string output;
  std::string expected;  // A line. Either is empty where the other has no counterpart.
  std::string found;
};

struct Judgement {
  std::optional<Difference> difference;  // The first.
  double largest_relative_error = 0;     // Of the numbers that were compared.
};

/// The results of the plain program, and which of their parts vary by themselves.
class ExpectedResults {
 public:
  /// From one plain run or more. Numbers may differ by the relative `tolerance`.
  ExpectedResults(std::span<const Outputs> plain_runs, double tolerance);

  Judgement judge(const Outputs& outputs) const;
  std::size_t compared_numbers() const { return count_numbers(true); }
  std::size_t ignored_numbers() const { return count_numbers(false); }

  struct Number {
    double value = 0;
    double last_digit = 0;  // The worth of one in its last printed place; 0 for an integer.
    bool is_compared = true;
  };
  struct Line {
    std::string text;
    std::vector<Number> numbers;
  };
  /// Lines by their output, and by their text without its numbers. So ranks may interleave unlike lines.
  using Lines = std::map<std::pair<std::string, std::string>, std::vector<Line>>;

 private:
  std::size_t count_numbers(bool compared) const;
  void learn_from(const Lines& other);

  double tolerance_;
  Lines steady_;
  std::map<std::string, bool> has_varying_text_;  // By output.
};

}  // namespace loopglass::tune
