#include "workflow/option.h"

#include <fmt/core.h>

#include <type_traits>

#include "support/text.h"

namespace loopglass::workflow {

std::vector<std::string> arguments_for(const Option& option) {
  const std::string name(split(option.names, ',').back());
  std::vector<std::string> arguments;
  const auto add = [&](const auto& value) { arguments.push_back(fmt::format("{}={}", name, value)); };
  std::visit(
      [&]<class T>(const T* value) {
        if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          for (const std::string& item : *value) add(item);
        } else if constexpr (std::is_same_v<T, std::optional<double>>) {
          if (*value) add(**value);
        } else {
          add(*value);
        }
      },
      option.target);
  return arguments;
}

}  // namespace loopglass::workflow
