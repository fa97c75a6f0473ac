#pragma once

#include <span>
#include <string>
#include <string_view>

// What each of ONE View's settings means here. A key is spelled as in a configuration file: "mpi_command".
namespace loopglass::maqao {

inline constexpr std::string_view variable_prefix = "envv_";

struct OneviewOption {
  std::string_view key;
  std::string_view names;
  std::string_view value_name;
  std::string_view help;
};

/// Those that have an effect.
std::span<const OneviewOption> oneview_options();

enum class Support {
  supported,
  no_effect,  // It steers a part of ONE View that loopglass does not have or need.
  refused,    // It would change the result.
  unknown,
};

Support support_of(std::string_view key);

/// From any of a setting's names, with any number of dashes before it.
std::string key_of(std::string_view name);

}  // namespace loopglass::maqao
