#include "collect/launch/environment.h"

#include <unistd.h>

#include <limits>

#include "support/text.h"

namespace loopglass::launch {
namespace {

void add_entry(Environment& environment, std::string_view entry) {
  const std::size_t equals = entry.find('=');
  if (equals != std::string_view::npos)
    environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) add_entry(environment, *entry);
  return environment;
}

Environment parse_environment(std::string_view entries) {
  Environment environment;
  for (const std::string_view entry : split(entries, '\0')) add_entry(environment, entry);
  return environment;
}

std::string_view value_in(const Environment& environment, std::string_view name) {
  const auto entry = environment.find(name);
  return entry == environment.end() ? std::string_view() : entry->second;
}

std::optional<std::uint32_t> number_in(const Environment& environment, std::string_view name) {
  const auto number = leading_number(value_in(environment, name));
  if (!number || *number > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  return static_cast<std::uint32_t>(*number);
}

void append_to_list(Environment& environment, const std::string& name, std::string_view item) {
  std::string& list = environment[name];
  if (!list.empty()) list += ':';
  list += item;
}

}  // namespace loopglass::launch
