#include "report/advice/phrases.h"

#include <fmt/core.h>

#include "support/text.h"

namespace loopglass::report {

std::string listed(std::span<const std::string> items) {
  if (items.size() < 2) return join(items, "");
  return fmt::format("{} and {}", join(items.first(items.size() - 1), ", "), items.back());
}

std::string about(double figure) {
  std::string text = fmt::format("{:.{}f}", figure, figure < 10 ? 1 : 0);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

std::string about(double count, std::string_view noun) {
  const std::string number = about(count);
  const std::string_view plural = noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", number, noun, number == "1" ? "" : plural);
}

std::string level_phrase(machine::CacheLevel level) {
  return level == machine::CacheLevel::memory ? "main memory" : fmt::format("the {} cache", name_of(level));
}

std::string and_build_with(const advice::Flags& flags) {
  return flags.empty() ? "" : fmt::format(", and build with `{}`", spelled(flags));
}

std::string spelled(const advice::Flags& flags) { return join(advice::words_of(flags), " "); }

std::string on_lines(const advice::Lines& lines) {
  constexpr std::size_t most_lines = 4;
  if (lines.empty() || lines.size() > most_lines) return "";
  std::vector<std::string> numbers;
  for (const std::uint32_t line : lines) numbers.push_back(std::to_string(line));
  return (lines.size() == 1 ? " on line " : " on lines ") + listed(numbers);
}

}  // namespace loopglass::report
