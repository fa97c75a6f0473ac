#include "maqao/oneview_settings.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace loopglass::maqao {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t largest_config_bytes = std::size_t{1} << 20;
constexpr int deepest_nesting = 16;

std::string key_of(std::string name) {
  if (name.starts_with(variable_prefix)) return name;
  std::ranges::replace(name, '-', '_');
  if (name == "xp") return "experiment_path";
  if (name == "c") return "config";
  return name == "binary" ? "executable" : name;
}

Json parse_json(std::string_view text, const std::string& name) {
  if (text.size() > largest_config_bytes)
    fail("{} is larger than 1 MiB, the limit for a configuration.", name);
  if (text.find('\0') != std::string_view::npos) fail("{} is not text in UTF-8. Save it as UTF-8.", name);
  const auto limit_nesting = [&](int depth, Json::parse_event_t, const Json&) {
    if (depth > deepest_nesting)
      fail("{} nests deeper than {} levels, which is the limit.", name, deepest_nesting);
    return true;
  };
  try {
    return Json::parse(text, limit_nesting, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    fail("{} is not valid JSON: {}.", name, reason.substr(reason.find("] ") + 2));
  }
}

/// A list becomes what the command line would give: its items between commas.
std::string text_of(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());  // 4.0 is 4.
  if (!value.is_array()) return value.dump();
  std::string items;
  for (const Json& item : value) items += (items.empty() ? "" : ",") + text_of(item);
  return items;
}

}  // namespace

OneviewSetting parse_oneview_option(const std::string& argument) {
  if (argument.starts_with("-R") && argument.find('=') == std::string::npos)
    return {argument, "create_report", argument.substr(2)};
  const std::size_t equals = argument.find('=');
  const std::string spelling = argument.substr(0, equals);
  return {spelling, key_of(spelling.substr(std::min(spelling.find_first_not_of('-'), spelling.size()))),
          equals == std::string::npos ? "true" : argument.substr(equals + 1)};
}

std::vector<OneviewSetting> parse_oneview_config(std::string_view text, const std::string& name) {
  const Json file = parse_json(text, name);
  if (!file.is_object()) fail("{} must hold one JSON object, of settings and their values.", name);
  // Some versions of ONE View write their settings inside one member.
  const bool is_wrapped = file.size() == 1 && file.contains("config") && file["config"].is_object();
  std::vector<OneviewSetting> settings;
  for (const auto& [key, value] : (is_wrapped ? file["config"] : file).items()) {
    const std::string spelling = fmt::format("\"{}\" in {}", key, name);
    if (key == "environment_variables" && value.is_array()) {
      for (const Json& variable : value) {
        if (!variable.contains("name") || !variable.contains("value"))
          fail("Each item of {} needs a name and a value.", spelling);
        settings.push_back(
            {spelling, std::string(variable_prefix) + text_of(variable["name"]), text_of(variable["value"])});
      }
    } else {
      settings.push_back({spelling, key_of(key), text_of(value)});
    }
  }
  return settings;
}

}  // namespace loopglass::maqao
