#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/bytes.h"

namespace loopglass {

std::string read_file(const std::filesystem::path& path);
/// For files that may well be absent, such as those of /proc.
std::optional<std::string> try_read_file(const std::filesystem::path& path);

/// Readers see the old content or the new, never a part.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Returns false, with errno set, if not all of it could be written.
[[nodiscard]] bool write_all(int fd, Bytes bytes);

/// A regular file, mapped read-only for the owner's lifetime.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(MappedFile&& other) noexcept;
  MappedFile& operator=(MappedFile other) noexcept;
  ~MappedFile();

  Bytes bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

}  // namespace loopglass
