#include "maqao/oneview_settings.h"

#include <charconv>
#include <cmath>

#include "maqao/oneview_options.h"
#include "support/error.h"
#include "support/text.h"

namespace loopglass::maqao {

std::string as_text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());  // 4.0 is 4.
  if (value.is_object() && value.empty()) return "";
  if (!value.is_array()) return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string items;
  for (const Json& item : value) items += (items.empty() ? "" : ",") + as_text(item);
  return items;
}

std::vector<std::string> pieces_of(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (const std::string_view piece : split(text, separator))
    if (!piece.empty()) pieces.emplace_back(piece);
  return pieces;
}

void Settings::add_option(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  const std::string spelling = argument.substr(0, equals);
  if (equals != std::string::npos) return add(key_of(spelling), {spelling, argument.substr(equals + 1)});
  if (argument.starts_with("-R")) return add("create_report", {argument, argument.substr(2)});
  add(key_of(spelling), {spelling, true});
}

void Settings::add_config(const Config& config, const std::string& origin) {
  for (const auto& [name, value] : config.settings.items()) {
    // A remark, or a key that is switched off.
    if (name.starts_with('#') || name.starts_with('_')) continue;
    std::string key = key_of(name);
    // In a script, `c` or `OMP_NUM_THREADS` is a variable of its own, and no other name for a setting.
    if (config.is_script && (name == "c" || name == "OMP_NUM_THREADS")) key = name;
    if (key == "config" || key.starts_with("create_config"))
      fail("\"{}\" in {} belongs on the command line.", name, origin);
    add(key, {fmt::format("\"{}\" in {}", name, origin), value, config.is_script});
  }
}

void Settings::add(const std::string& key, const Setting& setting) {
  if (key.starts_with(variable_prefix) && key != variable_prefix)
    return set_variable(key.substr(variable_prefix.size()), setting.value, setting.spelling);
  // To the JSON library, no string is empty.
  const bool is_blank = setting.value.is_string() && setting.value.get_ref<const std::string&>().empty();
  if (setting.value.empty() || is_blank) return forget(key);
  by_key_[key] = setting;
  if (key == "environment_variables") add_variables(table(key), setting.spelling);
  if (key == "omp_num_threads") set_variable("OMP_NUM_THREADS", text(key), setting.spelling);
  if (key == "unset_envv")
    for (const std::string& name : pieces_of(text(key), ',')) set_variable(name, nullptr, setting.spelling);
  if (key == "lprof_params") {
    for (const std::string& word : words_of(text(key))) {
      if (support_of(key_of(split(word, '=').front())) == Support::supported && !word.starts_with("--delay="))
        reject(key, "options of the sampler");
      add_option(word);
    }
  }
}

void Settings::add_variables(const Json& variables, const std::string& spelling) {
  if (variables.is_array()) {
    for (const Json& variable : variables) add_variables(variable, spelling);
  } else if (!variables.is_object()) {
    fail("Each item of {} needs a name and a value.", spelling);
  } else if (variables.contains("name")) {
    set_variable(as_text(variables["name"]), variables.value("value", Json()), spelling);
  } else {
    for (const auto& [name, value] : variables.items()) set_variable(name, value, spelling);
  }
}

void Settings::set_variable(const std::string& name, const Json& value, const std::string& spelling) {
  if (name.empty() || name.find('=') != std::string::npos)
    fail("{} names the variable '{}', which cannot be set.", spelling, name);
  variables_[name] = value.is_null() ? std::nullopt : std::optional(as_text(value));
}

std::vector<std::string> Settings::check_support() const {
  std::vector<std::string> unsupported, idle, helpers, notes;
  for (const auto& [key, setting] : by_key_) {
    const Support support = support_of(key);
    if (support == Support::no_effect) {
      if (setting.value != false) idle.push_back(key);
    } else if (support == Support::unknown && setting.may_be_helper) {
      helpers.push_back(key);
    } else if (support != Support::supported) {
      unsupported.push_back(setting.spelling);
    }
  }
  if (!unsupported.empty())
    fail("oneview does not support {}. Leave {} out; `loopglass oneview --help` lists what it supports.",
         join(unsupported, ", "), unsupported.size() == 1 ? "it" : "them");
  if (!idle.empty())
    notes.push_back(fmt::format("these settings have no effect here: {}.", join(idle, ", ")));
  if (!helpers.empty())
    notes.push_back(fmt::format("these variables of the script are not settings: {}.", join(helpers, ", ")));
  return notes;
}

std::string Settings::raw(const std::string& key) const {
  return has(key) ? as_text(by_key_.at(key).value) : "";
}

std::string Settings::text(const std::string& key) const {
  if (has(key) && by_key_.at(key).value == true) reject(key, "a value, after =");
  return raw(key);
}

bool Settings::flag(const std::string& key) const {
  const std::string value = raw(key);
  if (value == "true" || value == "on") return true;
  if (!value.empty() && value != "false" && value != "off") reject(key, "true or false");
  return false;
}

std::optional<double> Settings::number(const std::string& key, double least, double most,
                                       std::string_view expected) const {
  if (!has(key)) return std::nullopt;
  const std::string value = text(key);
  double parsed = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), parsed);
  const bool is_valid =
      error == std::errc() && end == value.data() + value.size() && parsed >= least && parsed <= most;
  if (!is_valid) reject(key, expected);
  return parsed;
}

std::optional<unsigned> Settings::count(const std::string& key) const {
  constexpr std::string_view expected = "a whole number above 0";
  const std::optional<double> value = number(key, 1, 1 << 30, expected);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value)) reject(key, expected);
  return static_cast<unsigned>(*value);
}

Json Settings::table(const std::string& key) const {
  if (!has(key)) return nullptr;
  const Json& value = by_key_.at(key).value;
  if (value.is_structured()) return value;
  const std::string written = text(key);
  if (!written.starts_with('{') && !written.starts_with('[')) reject(key, "a table, in braces");
  const bool is_json = written.starts_with('[') || written.find('=') == std::string::npos;
  return is_json ? parse_lenient_json(written, spelling(key))
                 : run_lua("value = " + written, spelling(key)).value("value", Json());
}

void Settings::reject(const std::string& key, std::string_view expected) const {
  fail("{} needs {}{}.", spelling(key), expected,
       raw(key) == "true" ? "" : fmt::format(", not '{}'", raw(key)));
}

}  // namespace loopglass::maqao
