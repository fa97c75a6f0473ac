#include "workflow/oneview.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "maqao/oneview_options.h"

namespace loopglass::cli {
namespace {
using Words = std::vector<std::string>;

void print_help() {
  fmt::print(
      "Run a command line that was written for MAQAO's ONE View.\n"
      "Usage: loopglass oneview [OPTIONS] -- PROGRAM...\n\nOptions:\n");
  for (const maqao::OneviewOption& option : maqao::oneview_options())
    fmt::print("  {:<40}{}\n",
               fmt::format("{}{}{}", option.names, option.value_name.empty() ? "" : "=", option.value_name),
               option.help);
}

int run_oneview(const Words& arguments) {
  const auto options_end = std::ranges::find(arguments, "--");
  if (std::any_of(arguments.begin(), options_end,
                  [](const std::string& word) { return word == "--help" || word == "-h"; })) {
    print_help();
    return exit_status::done;
  }
  return workflow::oneview(maqao::parse_oneview(arguments));
}

/// For the man page and completion only: the arguments are parsed by maqao/oneview.h.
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
