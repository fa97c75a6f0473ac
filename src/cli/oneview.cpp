#include "maqao/oneview.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>
#include <memory>

#include "cli/commands.h"
#include "collect/launch/child.h"
#include "collect/launch/program.h"
#include "experiment/folder.h"
#include "support/error.h"
#include "workflow/messages.h"

// A ONE View command line is carried out as the loopglass commands that mean the same.
namespace loopglass::cli {
namespace {
namespace fs = std::filesystem;
using maqao::OneviewJob;
using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words option_if_set(const std::string& name, const std::string& value) {
  return value.empty() ? Words{} : Words{name, value};
}

void print_help() {
  fmt::print(
      "Run a command line that was written for MAQAO's ONE View.\n"
      "Usage: loopglass oneview [OPTIONS] -- PROGRAM...\n\nOptions:\n");
  for (const maqao::OneviewOption& option : maqao::oneview_options())
    fmt::print("  {:<36}{}\n",
               fmt::format("{}{}{}", option.names, option.value_name.empty() ? "" : "=", option.value_name),
               option.help);
}

std::string dated_folder() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%Y-%m-%d_%H-%M-%S", std::localtime(&now));
  return fmt::format("oneview_{}_{}", date.data(), ::getpid());
}

fs::path output_file(const fs::path& folder, const std::string& format) {
  return folder / ("report." + format);
}

/// Runs `command` once a format. Text goes to standard output, and the others into the folder.
int write_outputs(const Words& command, const Words& formats, const fs::path& folder) {
  for (const std::string& format : formats) {
    const std::string file = format == "text" ? "" : output_file(folder, format);
    const int status =
        dispatch(all_commands(), command + Words{"--format", format} + option_if_set("-o", file));
    if (status != exit_status::done) return exit_status::failed_before_program;
    if (!file.empty()) workflow::say("Wrote " + file);
  }
  return exit_status::done;
}

int report(const OneviewJob& job, const Words& formats) {
  return write_outputs(Words{"report", job.folder} + option_if_set("--threshold", job.threshold_pct), formats,
                       job.folder);
}

int compare(const OneviewJob& job) {
  if (experiment::holds_experiment(job.folder))
    fail("{} holds an experiment. Give the comparison a folder of its own with -xp.", job.folder);
  if (job.formats != Words{"text"}) fs::create_directories(job.folder);
  const int status = write_outputs(Words{"compare"} + job.inputs, job.formats, job.folder);
  if (status != exit_status::done) ::rmdir(job.folder.c_str());
  return status;
}

/// The launcher starts a recorder for each rank, so the job may span any number of nodes.
int record_ranks(const OneviewJob& job, const Words& record_arguments) {
  // Not every launcher carries variables to other nodes.
  Words setting_variables = {"env"};
  for (const auto& [name, value] : job.environment)
    setting_variables.push_back(fmt::format("{}={}", name, value));
  if (job.environment.empty()) setting_variables.clear();
  launch::Child launcher(job.launcher + setting_variables +
                             Words{fs::read_symlink("/proc/self/exe"), "record"} + record_arguments,
                         launch::current_environment());
  launcher.start();
  return launcher.wait().exit_status;
}

void make_way(const OneviewJob& job) {
  if (!experiment::holds_experiment(job.folder)) return;
  if (!job.replace)
    fail("{} already holds a recording. Add --replace, or choose another folder with -xp.", job.folder);
  fs::remove(output_file(job.folder, "xlsx"));
  experiment::remove_experiment(job.folder);
}

void enter_run_directory(OneviewJob& job) {
  if (job.run_directory.empty()) return;
  job.folder = fs::absolute(job.folder);
  std::string& program = job.program.front();
  if (program.find('/') != std::string::npos && fs::exists(program)) program = fs::absolute(program);
  if (::chdir(job.run_directory.c_str()) != 0) fail_with_errno("Cannot run in {}", job.run_directory);
}

int profile(OneviewJob job) {
  for (const auto& [name, value] : job.environment)
    if (::setenv(name.c_str(), value.c_str(), 1) != 0) fail_with_errno("Cannot set the variable {}", name);
  enter_run_directory(job);
  // A mistyped command must not cost the experiment that --replace removes.
  launch::find_program(job.program.front());
  if (!job.launcher.empty()) launch::find_program(job.launcher.front());
  make_way(job);
  const Words recording =
      Words{"-o", job.folder} + option_if_set("--name", job.name) + Words{"--"} + job.program;
  Words formats = job.formats;
  int status = 0;
  if (job.launcher.empty()) {
    status =
        dispatch(all_commands(), Words{"run"} + option_if_set("--threshold", job.threshold_pct) + recording);
    std::erase(formats, "html");
  } else {
    status = record_ranks(job, recording);
  }
  if (experiment::holds_experiment(job.folder)) report(job, formats);
  return status;
}

int run_oneview(const Words& arguments) {
  const auto options_end = std::ranges::find(arguments, "--");
  if (std::any_of(arguments.begin(), options_end,
                  [](const std::string& word) { return word == "--help" || word == "-h"; })) {
    print_help();
    return exit_status::done;
  }
  OneviewJob job = maqao::parse_oneview(arguments);
  for (const std::string& warning : job.warnings) workflow::warn(warning);
  if (job.folder.empty()) job.folder = dated_folder();
  if (!job.inputs.empty()) return compare(job);
  return job.program.empty() ? report(job, job.formats) : profile(std::move(job));
}

/// For the man page and completion only: the arguments are parsed by import/oneview.h.
std::vector<Option> described_options() {
  std::vector<Option> options;
  for (const maqao::OneviewOption& option : maqao::oneview_options())
    options.push_back({.names = std::string(option.names),
                       .value_name = std::string(option.value_name),
                       .help = std::string(option.help)});
  return options;
}

}  // namespace

Command oneview_command() {
  const auto arguments = std::make_shared<Words>();
  return {.name = "oneview",
          .summary = "Run a command line that was written for MAQAO's ONE View",
          .options = described_options(),
          .raw_arguments = arguments.get(),
          .run = [arguments] { return run_oneview(*arguments); }};
}

}  // namespace loopglass::cli
