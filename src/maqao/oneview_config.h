#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// ONE View's configuration files. `name` names the text in errors.
namespace loopglass::maqao {

using Json = nlohmann::ordered_json;

inline constexpr std::size_t largest_config_bytes = std::size_t{1} << 20;
inline constexpr int deepest_nesting = 16;

struct Config {
  Json settings;           // An object.
  bool is_script = false;  // Some of its keys may be the script's own variables.
};

/// JSON or Lua, by the name's ending or else by the first character.
Config parse_config(std::string_view text, const std::string& name);

/// With comments, and as ONE View writes it: commas may be missing or trail, and the end may have a brace too
/// many.
Json parse_lenient_json(std::string_view text, const std::string& name);

/// Runs the script with no access to files or commands, in limited time and memory. Returns its global
/// variables.
Json run_lua(std::string_view script, const std::string& name);

/// A file to fill in: Lua if the name ends so, or else JSON.
std::string_view config_template(std::string_view name);

}  // namespace loopglass::maqao
