#include "collect/launch/agent_library.h"

#include <fcntl.h>

#include "support/error.h"

namespace loopglass::launch {

std::string path_for_children(const Descriptor& descriptor) {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor.get());
}

AgentLibrary::AgentLibrary(std::string_view name) {
  std::error_code error;
  const std::filesystem::path executable = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) fail("Cannot find loopglass's own folder: {}. Is /proc mounted?", error.message());
  loader_path_ =
      executable.parent_path().parent_path() / "lib/loopglass" / fmt::format("libloopglass-{}.so", name);
  file_ = Descriptor(::open(loader_path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file_) fail_with_errno("Cannot open {}, which is installed with loopglass", loader_path_);
  if (loader_path_.find_first_of(" :$") != std::string::npos) loader_path_ = path_for_children(file_);
}

void AgentLibrary::preload_in(Environment& environment) const {
  append_to_list(environment, "LD_PRELOAD", loader_path_);
  // A program built with AddressSanitizer refuses to start unless its runtime is the first library.
  append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace loopglass::launch
