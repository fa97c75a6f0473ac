#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace loopglass::workflow {

/// Ties an option of the command line to a field of a request.
struct Option {
  std::string names;       // "-o,--output"; without a dash, a positional argument.
  std::string value_name;  // "DIR"
  std::string help;
  std::variant<bool*, unsigned*, double*, std::optional<double>*, std::string*, std::vector<std::string>*>
      target;
  bool required = false;
};

/// The arguments that would give the option's field its present value: the reverse of parsing.
std::vector<std::string> arguments_for(const Option& option);

}  // namespace loopglass::workflow
