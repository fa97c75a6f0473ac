#include "experiment/layout.h"

#include <fcntl.h>
#include <sys/utsname.h>

#include <charconv>
#include <chrono>

#include "experiment/experiment.h"
#include "support/error.h"

namespace loopglass::experiment {
namespace fs = std::filesystem;

constexpr std::string_view rank_prefix = "rank-";

std::optional<std::uint32_t> rank_of_file(const fs::path& file) {
  const std::string name = file.stem().string();
  if (!name.starts_with(rank_prefix)) return std::nullopt;
  std::uint32_t rank = 0;
  const char* const end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + rank_prefix.size(), end, rank);
  if (error != std::errc() || stop != end) return std::nullopt;
  return rank;
}

namespace layout {

std::string file_name(std::optional<std::uint32_t> rank, std::string_view suffix) {
  return rank ? fmt::format("{}{}{}", rank_prefix, *rank, suffix) : fmt::format("main{}", suffix);
}

std::optional<fs::path> module_folder(const fs::path& folder, const std::string& key) {
  if (key.empty() || key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    return std::nullopt;
  return folder / modules / key;
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view suffix) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    // Hidden files are drafts, or what copying through another system left.
    if (!name.starts_with('.') && name.ends_with(suffix)) files.push_back(entry->path());
  }
  return files;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("Cannot create the folder {}: {}.", folder.string(), error.message());
}

Descriptor claim_file(const fs::path& path) {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file && errno != EEXIST) fail_with_errno("Cannot write in {}", path.parent_path().string());
  return file;
}

Moment now() {
  utsname system{};
  ::uname(&system);
  return {system.nodename, std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1)};
}

std::optional<std::int64_t> seconds_since(const Moment& moment) {
  constexpr std::int64_t ns_per_s = 1'000'000'000;
  const Moment present = now();
  if (moment.host != present.host) return std::nullopt;
  return present.unix_ns / ns_per_s - moment.unix_ns / ns_per_s;
}

}  // namespace layout
}  // namespace loopglass::experiment
