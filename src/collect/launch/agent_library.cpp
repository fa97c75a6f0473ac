#include "collect/launch/agent_library.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <optional>

#include "experiment/checksum.h"
#include "support/error.h"

namespace loopglass::launch {
namespace {
namespace fs = std::filesystem;

/// A name for the folder that LD_PRELOAD can hold. The link is left there, since the program's processes may
/// outlive us.
std::optional<fs::path> plain_name_for(const fs::path& folder) {
  if (folder.native().find_first_of(" :$") == std::string::npos) return folder;
  const fs::path links = fmt::format("/tmp/loopglass-{}", ::geteuid());
  ::mkdir(links.c_str(), 0755);
  struct stat status{};
  const bool is_ours_alone = ::lstat(links.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                             status.st_uid == ::geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!is_ours_alone) return std::nullopt;
  const fs::path link = links / fmt::format("{:016x}", experiment::checksum(bytes_of(folder.native())));
  std::error_code ignored;
  fs::create_symlink(folder, link, ignored);
  return fs::read_symlink(link, ignored) == folder ? std::optional(link) : std::nullopt;
}

/// See CMakeLists.txt.
bool has_platform_folders(const fs::path& folder, const std::string& library) {
  const auto* platform = reinterpret_cast<const char*>(::getauxval(AT_PLATFORM));
  return platform != nullptr && ::access((folder / "platforms" / platform / library).c_str(), R_OK) == 0;
}

}  // namespace

std::string path_for_children(const Descriptor& descriptor) {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor.get());
}

AgentLibrary::AgentLibrary(std::string_view name) {
  std::error_code error;
  const std::filesystem::path executable = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) fail("Cannot find loopglass's own folder: {}. Is /proc mounted?", error.message());
  const fs::path folder = executable.parent_path().parent_path() / "lib/loopglass";
  const std::string library = fmt::format("libloopglass-{}.so", name);
  file_ = Descriptor(::open((folder / library).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file_)
    fail_with_errno("Cannot open {}, which is installed with loopglass", (folder / library).string());
  const std::optional<fs::path> plain = plain_name_for(folder);
  if (!plain) {
    loader_path_ = path_for_children(file_);
  } else if (has_platform_folders(folder, library)) {
    loader_path_ = *plain / "platforms/$PLATFORM" / library;
  } else {
    loader_path_ = *plain / library;
  }
}

void AgentLibrary::preload_in(Environment& environment) const {
  append_to_list(environment, "LD_PRELOAD", loader_path_);
  // A program built with AddressSanitizer refuses to start unless its runtime is the first library.
  append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace loopglass::launch
