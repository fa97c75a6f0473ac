#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace loopglass::maqao {

struct OneviewRun {
  std::string name;  // Empty if the user gave none.
  std::string executable;
  std::vector<std::string> program;
  std::vector<std::string> launcher;  // The words that go before each rank's command.
  std::map<std::string, std::optional<std::string>> environment;  // A variable with no value is removed.
  std::string run_directory;
  std::string batch_script;   // Its text, in which <run_command> is left to fill in.
  std::string batch_command;  // For a shell, with <batch_script> left to fill in.
};

/// What a ONE View command line asks for, in loopglass's terms.
struct OneviewJob {
  std::vector<OneviewRun> runs;  // None: only report on the folder, or compare the inputs.
  unsigned repetitions = 1;
  bool weak_scaling = false;
  bool count_flop = false;
  std::string folder;
  bool replace = false;
  std::vector<std::string> formats;  // Of "html", "xlsx" and "text".
  std::optional<double> threshold_pct;
  std::optional<double> from_s;    // The report leaves out the time before this second,
  std::optional<double> from_pct;  // or before this share of the run.
  std::string cpu;                 // By LLVM's name.
  std::vector<std::string> source_folders;
  std::vector<std::string> inputs;  // The experiments to compare.
  std::string template_file;        // If given, only write `template_text` there.
  std::string template_text;
  std::vector<std::string> notes;  // On settings that change nothing here.
  std::vector<std::string> warnings;

  bool is_study() const { return runs.size() * repetitions > 1; }
};

/// Reads the configuration file too, if one is named; the command line wins. Throws Error, naming every
/// option that is not supported.
OneviewJob parse_oneview(const std::vector<std::string>& arguments);

}  // namespace loopglass::maqao
