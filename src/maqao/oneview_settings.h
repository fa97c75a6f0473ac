#pragma once

#include <string>
#include <string_view>
#include <vector>

// The settings of MAQAO's ONE View, as its command line and its configuration file give them.
namespace loopglass::maqao {

struct OneviewSetting {
  std::string spelling;  // As the user wrote it, without its value.
  std::string key;       // As the configuration file spells it: "mpi_command", "envv_OMP_NUM_THREADS".
  std::string value;     // "true" for a bare option.
};

inline constexpr std::string_view variable_prefix = "envv_";

/// Turns one option, such as "-R1" or "--mpi-command=srun", into a setting.
OneviewSetting parse_oneview_option(const std::string& argument);

/// JSON, with or without a byte-order mark, CRLF and comments. `name` names the file in errors.
std::vector<OneviewSetting> parse_oneview_config(std::string_view text, const std::string& name);

}  // namespace loopglass::maqao
