#include "collect/launch/program.h"

#include <unistd.h>

#include "support/text.h"

namespace loopglass::launch {
namespace {

namespace fs = std::filesystem;

bool is_runnable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

[[noreturn]] void refuse(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) {
    throw ProgramError(fmt::format("The program {} does not exist. Check its path.", path.string()),
                       not_found_status);
  }
  const std::string cause = error                      ? error.message()
                            : fs::is_directory(status) ? "it is a folder"
                                                       : "it is not executable; `chmod +x` makes it so";
  throw ProgramError(fmt::format("Cannot run {}: {}.", path.string(), cause), not_runnable_status);
}

}  // namespace

fs::path find_program(const std::string& name, const Environment& environment, const fs::path& folder) {
  if (!folder.empty() && ::access((folder / ".").c_str(), X_OK) != 0)
    fail_with_errno("Cannot run in {}", folder.string());
  if (name.find('/') != std::string::npos) {
    if (!is_runnable(folder / name)) refuse(folder / name);
    return name;
  }
  const auto variable = environment.find("PATH");
  const std::string path = variable != environment.end() ? variable->second : "/bin:/usr/bin";
  fs::path not_executable;
  for (const std::string_view entry : split(path, ':')) {
    fs::path candidate = fs::path(entry.empty() ? "." : entry) / name;
    if (is_runnable(folder / candidate)) return candidate;
    std::error_code ignored;
    if (not_executable.empty() && fs::is_regular_file(folder / candidate, ignored))
      not_executable = folder / candidate;
  }
  if (!not_executable.empty()) refuse(not_executable);
  const std::string way_out = is_runnable(folder / name)
                                  ? fmt::format("To run the one in this folder, write ./{}", name)
                                  : "Give its path.";
  throw ProgramError(fmt::format("The program `{}` is not on the PATH. {}", name, way_out), not_found_status);
}

}  // namespace loopglass::launch
