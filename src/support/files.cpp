#include "support/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <random>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/shared_files.h"

namespace loopglass {

std::optional<std::string> try_read_file(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string content;
  std::array<char, 16384> buffer;
  for (;;) {
    const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
    if (size == 0) return content;
    if (size > 0) content.append(buffer.data(), size);
    if (size < 0 && errno != EINTR) return std::nullopt;
  }
}

std::string read_file(const std::filesystem::path& path) {
  std::optional<std::string> content = try_read_file(path);
  if (!content) fail_with_errno("Cannot read {}", path.string());
  return std::move(*content);
}

bool write_all(int fd, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t size = ::write(fd, bytes.data(), bytes.size());
    if (size < 0 && errno != EINTR) return false;
    if (size > 0) bytes = bytes.subspan(size);
  }
  return true;
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  // Process ids repeat between the nodes that share a folder, so the name is random.
  const std::filesystem::path draft =
      path.parent_path() / fmt::format(".draft-{:08x}", std::random_device()());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail_with_errno("Cannot write {}", path.string());
  if (write_all(file.get(), bytes_of(content)) && flush_to_server(file) &&
      ::rename(draft.c_str(), path.c_str()) == 0)
    return;
  const int cause = errno;
  ::unlink(draft.c_str());
  errno = cause;
  fail_with_errno("Cannot write {}", path.string());
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  // O_NONBLOCK keeps a named pipe from hanging the open.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) fail_with_errno("Cannot read {}", path.string());
  if (!S_ISREG(status.st_mode)) fail("{} is not a regular file.", path.string());
  if (status.st_size == 0) return;
  const void* data = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data == MAP_FAILED) fail_with_errno("Cannot map {}", path.string());
  bytes_ = {static_cast<const std::uint8_t*>(data), static_cast<std::size_t>(status.st_size)};
}

MappedFile::MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}

MappedFile& MappedFile::operator=(MappedFile other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<std::uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace loopglass
