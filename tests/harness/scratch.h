#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace loopglass::testing {

/// A temporary folder that is removed with its owner, and the means to build fixtures in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  std::filesystem::path write(std::string_view name, std::string_view content) const;
  /// Runs a shell command in the folder and returns its output. Throws if it fails.
  std::string shell(const std::string& command) const;
  /// Compiles `source`, saved as `file_name`, with a command such as "gcc -O2 -g". Returns the binary.
  std::filesystem::path build(std::string_view compiler, std::string_view file_name, std::string_view source,
                              std::string_view libraries = "") const;

 private:
  std::filesystem::path path_;
};

}  // namespace loopglass::testing
