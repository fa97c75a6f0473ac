#include "advice/tune/results.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>

#include "support/text.h"

namespace loopglass::tune {
namespace {

using Line = ExpectedResults::Line;
using Lines = ExpectedResults::Lines;
using Number = ExpectedResults::Number;

/// A time with so few digits that runs within this share of each other print the same may repeat by chance.
constexpr double coarse_share = 0.005;
constexpr auto clock_words = std::to_array<std::string_view>(
    {"time", "times", "timer",  "elapsed", "wall", "walltime", "runtime",  "cpu",
     "took", "s",     "ms",     "us",      "sec",  "secs",     "second",   "seconds",
     "rate", "flops", "mflops", "gflops",  "fom",  "speed",    "bandwidth"});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }

bool has_clock_word(std::string_view text) {
  std::string plain(text);
  for (char& letter : plain) letter = is_letter(letter) ? static_cast<char>(std::tolower(letter)) : ' ';
  return std::ranges::find_first_of(clock_words, words_of(plain)) != clock_words.end();
}

/// The length of a time of day or a date at the start of the text; else 0.
std::size_t timestamp_length(std::string_view text) {
  const auto fits = [](char letter, char pattern) {
    return pattern == '0' ? is_digit(letter) : letter == pattern;
  };
  for (const std::string_view pattern : {"00:00:00", "0000-00-00"}) {
    if (std::ranges::equal(text.substr(0, pattern.size()), pattern, fits)) return pattern.size();
  }
  return 0;
}

/// Reads the number at the start of `text` and takes it off. Fortran's exponents may have a D.
Number take_number(std::string_view& text) {
  std::size_t end = text.front() == '-' ? 1 : 0;
  const auto digits_at = [&](std::size_t at) {
    return at >= text.size() ? 0 : std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
  };
  end += digits_at(end);
  const std::size_t decimals = text.substr(end).starts_with('.') ? digits_at(end + 1) : 0;
  if (decimals > 0) end += 1 + decimals;
  std::string spelled(text.substr(0, end));
  std::string exponent;
  if (end + 1 < text.size() && std::string_view("eEdD").find(text[end]) != std::string_view::npos) {
    const std::size_t sign = text[end + 1] == '-' || text[end + 1] == '+' ? 1 : 0;
    if (const std::size_t digits = digits_at(end + 1 + sign); digits > 0)
      exponent = text.substr(end + 1, sign + digits);
  }
  text.remove_prefix(end + (exponent.empty() ? 0 : 1 + exponent.size()));
  if (!exponent.empty()) spelled += 'e' + exponent;
  const double scale = std::strtod(exponent.c_str(), nullptr) - static_cast<double>(decimals);
  return {std::strtod(spelled.c_str(), nullptr), decimals > 0 ? std::pow(10, scale) : 0};
}

bool starts_a_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && is_digit(text.front());
}

/// Returns its text without numbers and blanks, whose widths change with the numbers.
std::string parse(std::string_view rest, Line& line) {
  std::string shape;
  std::string label;  // Since the number before.
  while (!rest.empty()) {
    if (const std::size_t length = timestamp_length(rest); length > 0) {
      rest.remove_prefix(length);
    } else if (starts_a_number(rest)) {
      Number& number = line.numbers.emplace_back(take_number(rest));
      const std::string_view unit = rest.substr(0, rest.find_first_of(" ,;:=", 1));
      // A word with a colon or an equals sign after it is the next number's label.
      const bool is_a_label = rest.substr(unit.size(), 2).find_first_of(":=") != std::string_view::npos;
      const double step = number.last_digit > 0 ? number.last_digit : 1;
      if (step >= coarse_share * std::abs(number.value) &&
          (has_clock_word(label) || (!is_a_label && has_clock_word(unit))))
        number.is_compared = false;
      shape += '#';
      label.clear();
    } else {
      label += rest.front();
      if (std::isspace(static_cast<unsigned char>(rest.front())) == 0) shape += rest.front();
      rest.remove_prefix(1);
    }
  }
  return shape;
}

Lines lines_of(const Outputs& outputs) {
  Lines lines;
  for (const auto& [name, content] : outputs) {
    for (const std::string_view text : split(content, '\n')) {
      Line line{std::string(text)};
      if (std::string shape = parse(text, line); !shape.empty())
        lines[{name, std::move(shape)}].push_back(std::move(line));
    }
  }
  return lines;
}

double relative_error(const Number& a, const Number& b) {
  return a.value == b.value ? 0
                            : std::abs(a.value - b.value) / std::max(std::abs(a.value), std::abs(b.value));
}

/// Two near values may be rounded to neighbours, but that counts only where many digits are printed.
bool agree(const Number& a, const Number& b, double tolerance) {
  if (a.last_digit == 0 && b.last_digit == 0 && std::abs(a.value) < 1e15) return a.value == b.value;
  const double error = relative_error(a, b);
  // Some formats drop zeros at the end, so the longer of the two shows the precision.
  const auto [finer, coarser] = std::minmax(a.last_digit, b.last_digit);
  const bool are_neighbours = std::abs(a.value - b.value) < 1.5 * (finer > 0 ? finer : coarser);
  return error <= tolerance || (are_neighbours && error <= 100 * tolerance);
}

}  // namespace

ExpectedResults::ExpectedResults(std::span<const Outputs> plain_runs, double tolerance)
    : tolerance_(tolerance), steady_(lines_of(plain_runs.front())) {
  for (const Outputs& run : plain_runs.subspan(1)) learn_from(lines_of(run));
}

void ExpectedResults::learn_from(const Lines& other) {
  std::erase_if(steady_, [&](const auto& entry) {
    const auto same = other.find(entry.first);
    const bool varies = same == other.end() || same->second.size() != entry.second.size();
    has_varying_text_[entry.first.first] |= varies;
    return varies;
  });
  for (const auto& [key, lines] : other) {
    const auto known = steady_.find(key);
    has_varying_text_[key.first] |= known == steady_.end();
    for (std::size_t i = 0; known != steady_.end() && i < lines.size(); ++i) {
      std::vector<Number>& numbers = known->second[i].numbers;
      for (std::size_t k = 0; k < std::min(numbers.size(), lines[i].numbers.size()); ++k)
        numbers[k].is_compared &= agree(numbers[k], lines[i].numbers[k], tolerance_);
    }
  }
}

Judgement ExpectedResults::judge(const Outputs& outputs) const {
  const Lines found = lines_of(outputs);
  const auto unknown = std::ranges::find_if(found, [&](const auto& entry) {
    const auto varies = has_varying_text_.find(entry.first.first);
    return !steady_.contains(entry.first) && (varies == has_varying_text_.end() || !varies->second);
  });
  const std::string unknown_line = unknown == found.end() ? "" : unknown->second.front().text;
  Judgement judgement;
  for (const auto& [key, expected] : steady_) {
    const auto same = found.find(key);
    const std::size_t count = same == found.end() ? 0 : same->second.size();
    if (count < expected.size()) return {Difference{key.first, expected[count].text, unknown_line}};
    if (count > expected.size()) return {Difference{key.first, "", same->second.back().text}};
    for (std::size_t i = 0; i < count; ++i) {
      const Line& line = same->second[i];
      if (line.numbers.size() != expected[i].numbers.size())
        return {Difference{key.first, expected[i].text, line.text}};
      for (std::size_t k = 0; k < line.numbers.size(); ++k) {
        const Number& number = expected[i].numbers[k];
        if (!number.is_compared) continue;
        if (!agree(number, line.numbers[k], tolerance_))
          return {Difference{key.first, expected[i].text, line.text}};
        judgement.largest_relative_error =
            std::max(judgement.largest_relative_error, relative_error(number, line.numbers[k]));
      }
    }
  }
  if (unknown != found.end()) judgement.difference = {unknown->first.first, "", unknown_line};
  return judgement;
}

std::size_t ExpectedResults::count_numbers(bool compared) const {
  std::size_t count = 0;
  for (const auto& [key, lines] : steady_) {
    for (const Line& line : lines) count += std::ranges::count(line.numbers, compared, &Number::is_compared);
  }
  return count;
}

}  // namespace loopglass::tune
