#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace loopglass::maqao {

/// What a ONE View command line asks for, in loopglass's terms.
struct OneviewJob {
  std::vector<std::string> program;   // Empty: only report on the folder, or compare the inputs.
  std::vector<std::string> launcher;  // The words that go before each rank's command.
  std::map<std::string, std::string> environment;
  std::string folder;
  std::string run_directory;
  std::string name;
  bool replace = false;
  std::vector<std::string> formats;  // Of "html", "xlsx" and "text".
  std::string threshold_pct;         // Empty for the default.
  std::vector<std::string> inputs;   // The experiments to compare.
  std::vector<std::string> warnings;
};

/// Reads the configuration file too, if one is named; the command line wins. Throws Error, naming every
/// option that is not supported.
OneviewJob parse_oneview(const std::vector<std::string>& arguments);

struct OneviewOption {
  std::string_view key;
  std::string_view names;
  std::string_view value_name;
  std::string_view help;
};

/// All that parse_oneview() supports.
const std::vector<OneviewOption>& oneview_options();

}  // namespace loopglass::maqao
