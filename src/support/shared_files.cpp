#include "support/shared_files.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace loopglass {

bool flush_to_server(const Descriptor& file) {
  const int copy = ::fcntl(file.get(), F_DUPFD_CLOEXEC, 0);
  return copy >= 0 && ::close(copy) == 0;
}

bool exists_on_server(const std::filesystem::path& path) {
  // A client remembers a failed lookup for up to a minute, unless it learns that the folder has changed.
  // Opening the folder makes it ask.
  const Descriptor folder(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

}  // namespace loopglass
