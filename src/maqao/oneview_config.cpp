#include "maqao/oneview_config.h"

#include <algorithm>
#include <cctype>

#include "support/error.h"

namespace loopglass::maqao {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// The length of the string or comment that the text starts with, or else 1.
std::size_t token_length(std::string_view text) {
  std::size_t last = 0;
  if (text.starts_with("//")) last = text.find('\n');
  if (text.starts_with("/*")) last = std::min(text.find("*/", 2), text.size()) + 1;
  if (text.starts_with('"')) {
    for (last = 1; last < text.size() && text[last] != '"';) last += text[last] == '\\' ? 2 : 1;
  }
  return std::min(last, text.size() - 1) + 1;
}

/// Lines stay where they are, so that errors name the right one.
std::string with_strict_punctuation(std::string_view text) {
  std::string strict;
  char previous = 0;
  std::size_t previous_at = 0;
  int open_braces = 0;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    const char first = token.front();
    if (first != '/' && blanks.find(first) == std::string_view::npos) {
      if (previous == ',' && (first == '}' || first == ']')) strict[previous_at] = ' ';
      const bool follows_value = previous == '}' || previous == ']' || previous == '"' ||
                                 std::isalnum(static_cast<unsigned char>(previous)) != 0;
      if (follows_value && (first == '{' || first == '"')) strict += ',';
      previous = first;
      previous_at = strict.size();
    }
    if (first == '{') ++open_braces;
    const bool is_surplus = first == '}' && --open_braces < 0;
    strict += is_surplus ? " " : token;
    text.remove_prefix(token.size());
  }
  return strict;
}

}  // namespace

Json parse_lenient_json(std::string_view text, const std::string& name) {
  const auto limit_nesting = [&](int depth, Json::parse_event_t, const Json&) {
    if (depth > deepest_nesting)
      fail("{} nests deeper than {} levels, which is the limit.", name, deepest_nesting);
    return true;
  };
  try {
    return Json::parse(with_strict_punctuation(text), limit_nesting, /*allow_exceptions=*/true,
                       /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    fail("{} is not valid JSON: {}.", name, reason.substr(reason.find("] ") + 2));
  }
}

Config parse_config(std::string_view text, const std::string& name) {
  if (text.size() > largest_config_bytes)
    fail("{} is larger than 1 MiB, the limit for a configuration.", name);
  if (text.find('\0') != std::string_view::npos) fail("{} is not text in UTF-8. Save it as UTF-8.", name);
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  // No Lua statement starts with one of these.
  const bool looks_like_json = text.find_first_of("{[/") == text.find_first_not_of(blanks);
  if (name.ends_with(".lua") || (!name.ends_with(".json") && !looks_like_json)) {
    if (text.starts_with('#')) text.remove_prefix(std::min(text.find('\n'), text.size()));
    return {run_lua(text, name), true};
  }
  Json file = parse_lenient_json(text, name);
  if (!file.is_object()) fail("{} must hold one JSON object, of settings and their values.", name);
  // ONE View writes its settings inside one member.
  if (file.contains("config") && file["config"].is_object()) {
    const Json inner = file["config"];
    file.erase("config");
    file.update(inner);
  }
  return {std::move(file), false};
}

std::string_view config_template(std::string_view name) {
  if (name.ends_with(".lua")) {
    return R"(executable = ""
run_command = "<executable>"
mpi_command = "" -- Such as "mpirun -n <number_processes>".
number_processes = 1
environment_variables = {} -- Such as {OMP_NUM_THREADS = 4}.
multiruns_params = {} -- For -WS, such as {{number_processes = 2}, {number_processes = 4}}.
)";
  }
  return R"({
  "config": {
    "#": "A key that starts with _ is switched off. `loopglass oneview --help` lists the others.",
    "executable": "",
    "run_command": "<executable>",
    "_mpi_command": "mpirun -n <number_processes>",
    "number_processes": 1,
    "_envv_OMP_NUM_THREADS": 4,
    "_multiruns_params": [{"number_processes": 2}, {"number_processes": 4}]
  }
}
)";
}

}  // namespace loopglass::maqao
