#include "collect/sample/generated_code.h"

#include <fmt/core.h>
#include <unistd.h>

#include "experiment/open_file.h"
#include "support/text.h"

namespace loopglass::sample {
namespace {

constexpr std::size_t longest_name_bytes = 1024;

/// Empty unless it is this user's, and was written during the run. Anyone can write to /tmp.
std::string read_perf_map(std::uint32_t pid, std::int64_t run_began_unix_ns) {
  const auto file = experiment::OpenFile::open(fmt::format("/tmp/perf-{}.map", pid));
  if (!file || (file->status().st_uid != ::geteuid() && file->status().st_uid != 0)) return "";
  // File times come from a coarser clock.
  return file->status().st_mtim.tv_sec + 1 >= run_began_unix_ns / 1'000'000'000 ? file->read(0, file->size())
                                                                                : "";
}

/// Takes the number and the blank after it off the line.
std::optional<std::uint64_t> take_hex(std::string_view& line) {
  if (line.starts_with("0x")) line.remove_prefix(2);
  const std::optional<std::uint64_t> number = leading_number(line, 16);
  const std::size_t blank = line.find(' ');
  line.remove_prefix(blank == std::string_view::npos ? line.size() : blank + 1);
  return number;
}

}  // namespace

experiment::LocationIndex GeneratedCode::location_of(const ProcessState& process, RuntimeAddress address,
                                                     experiment::ModuleIndex anonymous) {
  Places& places = by_process_[process.index];
  places.pid = process.facts.pid;
  const auto [entry, is_new] = places.locations.try_emplace(address);
  if (is_new) entry->second = writer_.intern({anonymous, {++last_offset_}});
  return entry->second;
}

void GeneratedCode::name_locations(std::int64_t run_began_unix_ns) {
  for (auto& [process, places] : by_process_) {
    const std::string text = read_perf_map(places.pid, run_began_unix_ns);
    std::map<experiment::LocationIndex, std::string_view> names;
    for (std::string_view line : split(text, '\n')) {
      const std::optional<std::uint64_t> begin = take_hex(line);
      const std::optional<std::uint64_t> size = take_hex(line);
      if (!begin || !size || line.empty()) continue;
      auto place = places.locations.lower_bound({*begin});
      while (place != places.locations.end() && place->first.value - *begin < *size) {
        if (names.try_emplace(place->second, line).first->second == line) {
          ++place;
          continue;
        }
        // The memory was used again, and the map does not say when.
        names.erase(place->second);
        place = places.locations.erase(place);
      }
    }
    for (const auto& [location, name] : names)
      writer_.add_code_name({location, std::string(name.substr(0, longest_name_bytes))});
  }
}

}  // namespace loopglass::sample
