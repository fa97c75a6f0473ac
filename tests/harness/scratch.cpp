#include "harness/scratch.h"

#include <cstdlib>

#include "support/error.h"
#include "support/files.h"

namespace loopglass::testing {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "loopglass-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail_with_errno("Cannot make {}", pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  replace_file(file, content);
  return file;
}

std::string Scratch::shell(const std::string& command) const {
  const std::string line = fmt::format("cd '{}' && ({}) >.output 2>&1", path_.string(), command);
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): the test's own text
  std::string output = read_file(path_ / ".output");
  if (status != 0) fail("`{}` failed:\n{}", command, output);
  return output;
}

std::filesystem::path Scratch::build(std::string_view compiler, std::string_view file_name,
                                     std::string_view source, std::string_view libraries) const {
  std::filesystem::path binary = write(file_name, source).replace_extension();
  shell(fmt::format("{} '{}' -o '{}' {}", compiler, file_name, binary.string(), libraries));
  return binary;
}

}  // namespace loopglass::testing
