#include "maqao/oneview.h"

#include <algorithm>
#include <charconv>

#include "maqao/oneview_settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace loopglass::maqao {
namespace {

using Words = std::vector<std::string>;

/// The last value of each key.
class Settings {
 public:
  explicit Settings(const std::vector<OneviewSetting>& given) {
    Words unsupported;
    for (const OneviewSetting& setting : given) {
      const bool is_variable = setting.key.starts_with(variable_prefix) && setting.key != variable_prefix;
      if (!is_variable && std::ranges::count(oneview_options(), setting.key, &OneviewOption::key) == 0)
        unsupported.push_back(setting.spelling);
      by_key_[setting.key] = setting;
    }
    if (!unsupported.empty())
      fail("oneview does not support {}. Leave {} out; `loopglass oneview --help` lists what it supports.",
           join(unsupported, ", "), unsupported.size() == 1 ? "it" : "them");
  }

  const std::map<std::string, OneviewSetting>& all() const { return by_key_; }

  /// Empty if it is not set.
  std::string text(const std::string& key) const {
    const std::string value = raw(key);
    if (value == "true") reject(key, "a value, after =");
    return value;
  }

  bool flag(const std::string& key) const {
    const std::string value = raw(key);
    if (!value.empty() && value != "true" && value != "false") reject(key, "true or false");
    return value == "true";
  }

  /// Returns it as it was written.
  template <class Number>
  std::string number(const std::string& key, Number least, Number most, std::string_view expected) const {
    const std::string value = text(key);
    Number parsed{};
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), parsed);
    const bool is_valid =
        error == std::errc() && end == value.data() + value.size() && parsed >= least && parsed <= most;
    if (!value.empty() && !is_valid) reject(key, expected);
    return value;
  }

  std::string raw(const std::string& key) const { return by_key_.contains(key) ? by_key_.at(key).value : ""; }

  [[noreturn]] void reject(const std::string& key, std::string_view expected) const {
    const OneviewSetting& setting = by_key_.at(key);
    fail("{} needs {}{}.", setting.spelling, expected,
         setting.value == "true" ? "" : fmt::format(", not '{}'", setting.value));
  }

 private:
  std::map<std::string, OneviewSetting> by_key_;
};

Words pieces_of(std::string_view text, char separator) {
  Words pieces;
  for (const std::string_view piece : split(text, separator))
    if (!piece.empty()) pieces.emplace_back(piece);
  return pieces;
}

/// Fills in <executable>, <number_processes> and the like. Any other `<` is the shell's.
std::string with_placeholders_filled(const Settings& settings, const std::string& key, std::string text) {
  Words names = {"executable", "number_processes", "number_nodes", "number_processes_per_node",
                 "OMP_NUM_THREADS"};
  for (const std::string& name : names) {
    const std::string placeholder = '<' + name + '>';
    const std::string source = name == names.back() ? std::string(variable_prefix) + name : name;
    for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos;) {
      if (settings.text(source).empty()) fail("{} uses {}, but {} is not set.", key, placeholder, source);
      const std::string value = shell_words(Words{settings.text(source)});
      text.replace(at, placeholder.size(), value);
      at += value.size();
    }
  }
  return text;
}

/// ONE View gives its commands to a shell. One that needs none is run directly, so that reports show it.
Words command_words(const std::string& text) {
  const bool needs_shell = text.find_first_of("\"'\\$`<>|&;()*?~#\t\n") != std::string::npos ||
                           text.substr(0, text.find(' ')).find('=') != std::string::npos;
  if (!needs_shell) return pieces_of(text, ' ');
  return {"/bin/sh", "-c", text.substr(0, text.find_last_not_of(" \t\r\n") + 1) + " \"$@\"", "sh"};
}

Words program_of(const Settings& settings) {
  std::string text = settings.text("run_command");
  if (text.empty() && !settings.text("executable").empty()) text = "<executable>";
  return command_words(with_placeholders_filled(settings, "run_command", text));
}

void set_launcher(const Settings& settings, OneviewJob& job) {
  const std::string text = settings.text("mpi_command");
  for (const std::string key : {"number_processes", "number_nodes", "number_processes_per_node"}) {
    const std::string count = settings.number(key, 1, 1 << 30, "a whole number above 0");
    if (count.empty() || count == "1" || text.find('<' + key + '>') != std::string::npos) continue;
    const std::string& spelling = settings.all().at(key).spelling;
    if (text.empty())
      fail("{} needs a launcher too, such as --mpi-command=\"mpirun -n <number_processes>\".", spelling);
    job.warnings.push_back(
        fmt::format("{} has no effect, since the MPI command has no <{}>.", spelling, key));
  }
  job.launcher = command_words(with_placeholders_filled(settings, "mpi_command", text));
}

Words formats_of(const Settings& settings) {
  Words known = {"html", "xlsx", "text"};
  Words formats = pieces_of(settings.text("output_format"), ',');
  if (formats == Words{"all"}) return known;
  for (const std::string& format : formats)
    if (std::ranges::count(known, format) == 0) settings.reject("output_format", "html, xlsx, text or all");
  return formats.empty() ? Words{"html"} : formats;
}

void check_purpose(const Settings& settings, const OneviewJob& job) {
  const std::string report = settings.text("create_report");
  if (!report.empty() && report != "1" && report != "one")
    fail("oneview does not support {}{}: it makes report one. Use -R1.",
         settings.all().at("create_report").spelling,
         settings.all().at("create_report").spelling.ends_with(report) ? "" : "=" + report);
  settings.flag("force_static_analysis");
  if (settings.flag("compare_reports")) {
    if (job.inputs.size() < 2) fail("--compare-reports needs two or more experiments: --inputs=DIR,DIR.");
    if (!job.program.empty())
      fail("--compare-reports runs no program. Make each run first, then compare them.");
  } else if (!job.inputs.empty()) {
    fail("--inputs needs --compare-reports.");
  } else if (job.program.empty() && (job.folder.empty() || job.replace)) {
    fail("No program was given. Put it last, after `--`: loopglass oneview -R1 -- ./app");
  }
}

}  // namespace

const std::vector<OneviewOption>& oneview_options() {
  static const std::vector<OneviewOption> options = {
      {"create_report", "-R1,--create-report", "one", "Profile the program and make the report"},
      {"experiment_path", "-xp", "DIR",
       "The experiment's folder; with no program, the one to report on again"},
      {"replace", "--replace", "", "Remove the experiment that is in DIR first"},
      {"config", "-c", "FILE", "Take settings from a JSON file, whose keys are these options with _ for -"},
      {"executable", "--executable", "FILE", "The program, if it does not come after --"},
      {"run_command", "--run-command", "TEXT", "Its command line, for a shell: \"<executable> input.dat\""},
      {"run_directory", "--run-directory", "DIR", "Where to run it"},
      {"base_run_name", "--base-run-name", "NAME", "The run's name in reports"},
      {"mpi_command", "--mpi-command", "TEXT", "The launcher, for a shell: \"mpirun -n <number_processes>\""},
      {"number_processes", "--number-processes", "N", "Fills in <number_processes>"},
      {"number_nodes", "--number-nodes", "N", "Fills in <number_nodes>"},
      {"number_processes_per_node", "--number-processes-per-node", "N",
       "Fills in <number_processes_per_node>"},
      {"envv_NAME", "--envv_NAME", "VALUE", "Set an environment variable for the program"},
      {"output_format", "--output-format", "html|xlsx|text|all", "What to write (default: html)"},
      {"object_coverage_threshold", "--object-coverage-threshold", "PCT", "Leave out loops below this share"},
      {"force_static_analysis", "--force-static-analysis", "",
       "Analyse the code afresh, as every report does"},
      {"compare_reports", "--compare-reports", "", "Compare experiments"},
      {"inputs", "--inputs", "DIR,DIR", "The experiments to compare"},
  };
  return options;
}

OneviewJob parse_oneview(const Words& arguments) {
  const auto program = std::ranges::find_if(
      arguments, [](const std::string& word) { return word == "--" || !word.starts_with('-'); });
  if (program != arguments.end() && *program != "--")
    fail("oneview does not know what '{}' is. Values follow an =, and the program comes after `--`.",
         *program);
  std::vector<OneviewSetting> given;
  std::transform(arguments.begin(), program, std::back_inserter(given), parse_oneview_option);
  if (const std::string file = Settings(given).text("config"); !file.empty()) {
    const std::vector<OneviewSetting> saved = parse_oneview_config(read_file(file), file);
    if (std::ranges::count(saved, "config", &OneviewSetting::key) != 0)
      fail("{} may not name another \"config\".", file);
    given.insert(given.begin(), saved.begin(), saved.end());
  }
  const Settings settings(given);

  OneviewJob job{.folder = settings.text("experiment_path"),
                 .run_directory = settings.text("run_directory"),
                 .name = settings.text("base_run_name"),
                 .replace = settings.flag("replace"),
                 .formats = formats_of(settings),
                 .threshold_pct = settings.number("object_coverage_threshold", 0.0, 100.0, "a percentage"),
                 .inputs = pieces_of(settings.text("inputs"), ',')};
  if (program != arguments.end()) job.program.assign(program + 1, arguments.end());
  if (job.program.empty()) job.program = program_of(settings);
  set_launcher(settings, job);
  for (const auto& [key, setting] : settings.all())
    if (key.starts_with(variable_prefix)) job.environment[key.substr(variable_prefix.size())] = setting.value;
  check_purpose(settings, job);
  return job;
}

}  // namespace loopglass::maqao
