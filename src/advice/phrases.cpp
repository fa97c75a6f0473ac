#include "advice/phrases.h"

#include <fmt/core.h>

#include "support/text.h"

namespace loopglass::advice {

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

std::string level_phrase(std::string_view level) {
  return level == "memory" ? "main memory" : fmt::format("the {} cache", level);
}

std::string and_build_with(std::string_view flags) {
  return flags.empty() ? "" : fmt::format(", and build with `{}`", flags);
}

}  // namespace loopglass::advice
