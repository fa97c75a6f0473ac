#include "experiment/open_file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "experiment/checksum.h"
#include "support/files.h"

namespace loopglass::experiment {
namespace {

constexpr std::uint64_t hash_block_bytes = std::uint64_t{128} << 10;
constexpr std::uint64_t largest_read_bytes = std::uint64_t{256} << 20;

}  // namespace

std::optional<OpenFile> OpenFile::adopt(Descriptor descriptor) {
  OpenFile file;
  if (::fstat(descriptor.get(), &file.status_) != 0 || !S_ISREG(file.status_.st_mode)) return std::nullopt;
  file.descriptor_ = std::move(descriptor);
  return file;
}

std::optional<OpenFile> OpenFile::open(const std::filesystem::path& path) {
  // Programs map devices too, and merely opening one can have effects.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  return adopt(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

std::optional<OpenFile> OpenFile::holding(std::string_view content) {
  Descriptor memory(::memfd_create("loopglass", MFD_CLOEXEC));
  if (!memory || !write_all(memory.get(), bytes_of(content))) return std::nullopt;
  return adopt(std::move(memory));
}

bool OpenFile::is_unchanged() const {
  struct stat now{};
  return ::fstat(descriptor_.get(), &now) == 0 && now.st_size == status_.st_size &&
         now.st_mtim.tv_sec == status_.st_mtim.tv_sec && now.st_mtim.tv_nsec == status_.st_mtim.tv_nsec;
}

std::string OpenFile::read(std::uint64_t offset, std::uint64_t size) const {
  if (offset > this->size() || size > std::min(this->size() - offset, largest_read_bytes)) return "";
  std::string content(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = ::pread(descriptor_.get(), &content[done], size - done, offset + done);
    if (count == 0 || (count < 0 && errno != EINTR)) return "";
    if (count > 0) done += count;
  }
  return content;
}

std::optional<std::uint64_t> OpenFile::hash(const Descriptor* copy) const {
  std::uint64_t sum = 0;
  for (std::uint64_t offset = 0; offset < size(); offset += hash_block_bytes) {
    errno = EIO;
    const std::string block = read(offset, std::min(hash_block_bytes, size() - offset));
    if (block.empty() || (copy != nullptr && !write_all(copy->get(), bytes_of(block)))) return std::nullopt;
    sum = checksum(bytes_of(block), sum);
  }
  return sum;
}

}  // namespace loopglass::experiment
