#include <array>
#include <sstream>

#include "machine/calibration.h"
#include "support/error.h"

// After the heading, a line is a key and its values. Readers skip keys and trailing values that they do not
// know.
namespace loopglass::machine {
namespace {

constexpr std::string_view heading = "loopglass calibration 1";
constexpr std::string_view ending = "end";

constexpr std::array level_figures{&MemoryLevel::latency_ns,
                                   &MemoryLevel::core_bytes_per_s,
                                   &MemoryLevel::all_cores_bytes_per_s,
                                   &MemoryLevel::core_read_bytes_per_s,
                                   &MemoryLevel::all_cores_read_bytes_per_s,
                                   &MemoryLevel::line_walk_ns,
                                   &MemoryLevel::page_walk_ns};

[[noreturn]] void reject(std::string_view reason) {
  fail("The calibration is damaged: {}. Run `loopglass calibrate` to measure again.", reason);
}

void read_figure(std::istream& words, double& figure) {
  if (words >> figure && !(figure >= 0 && figure < 1e18)) words.setstate(std::ios::failbit);
}

void read_rest(std::istream& words, std::string& text) {
  std::getline(words >> std::ws, text);
  words.clear();  // It may be empty.
}

void read_level(std::istream& words, std::vector<MemoryLevel>& levels) {
  std::string name;
  words >> name;
  const std::optional<CacheLevel> named = cache_level_named(name);
  if (!named || (!levels.empty() && *named <= levels.back().level)) return words.setstate(std::ios::failbit);
  MemoryLevel& level = levels.emplace_back(MemoryLevel{*named});
  words >> level.size_bytes >> level.sharing_cores;
  for (const auto figure : level_figures) read_figure(words, level.*figure);
}

void read_line(const std::string& key, std::istream& words, Calibration& calibration) {
  if (key == "host") read_rest(words, calibration.host);
  if (key == "cpu") read_rest(words, calibration.cpu);
  if (key == "cores") words >> calibration.cores;
  if (key == "clock_hz") read_figure(words, calibration.clock_hz);
  if (key == "flops_per_s") {
    read_figure(words, calibration.core_flops_per_s);
    read_figure(words, calibration.all_cores_flops_per_s);
  }
  if (key == "level") read_level(words, calibration.levels);
  if (std::string name; key == "cost" && words >> name) {
    read_figure(words, calibration.instruction_costs[name].latency_cycles);
    read_figure(words, calibration.instruction_costs[name].throughput_cycles);
  }
  if (std::string name; key == "routine" && words >> name) {
    read_figure(words, calibration.routine_costs[name].scalar_ns);
    read_figure(words, calibration.routine_costs[name].vector_ns);
  }
}

}  // namespace

std::string to_text(const Calibration& calibration) {
  std::string text = fmt::format("{}\nhost {}\ncpu {}\ncores {}\nclock_hz {}\nflops_per_s {} {}\n", heading,
                                 calibration.host, calibration.cpu, calibration.cores, calibration.clock_hz,
                                 calibration.core_flops_per_s, calibration.all_cores_flops_per_s);
  for (const MemoryLevel& level : calibration.levels) {
    text += fmt::format("level {} {} {}", name_of(level.level), level.size_bytes, level.sharing_cores);
    for (const auto figure : level_figures) text += fmt::format(" {}", level.*figure);
    text += '\n';
  }
  for (const auto& [name, cost] : calibration.instruction_costs)
    text += fmt::format("cost {} {} {}\n", name, cost.latency_cycles, cost.throughput_cycles);
  for (const auto& [name, cost] : calibration.routine_costs)
    text += fmt::format("routine {} {} {}\n", name, cost.scalar_ns, cost.vector_ns);
  return fmt::format("{}{}\n", text, ending);
}

Calibration parse_calibration(std::string_view text) {
  std::istringstream lines{std::string(text)};
  std::string line;
  if (!std::getline(lines, line) || line != heading) reject("it does not start as one should");
  Calibration calibration;
  for (unsigned number = 2; std::getline(lines, line); ++number) {
    if (line == ending) return calibration;
    std::istringstream words(line);
    std::string key;
    words >> key;
    read_line(key, words, calibration);
    if (words.fail()) reject(fmt::format("line {} cannot be read", number));
  }
  reject("it ends too early");
}

}  // namespace loopglass::machine
