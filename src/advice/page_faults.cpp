#include "advice/page_faults.h"

#include <fmt/core.h>

#include <algorithm>

#include "advice/phrases.h"
#include "analysis/profile/places.h"
#include "support/text.h"

namespace loopglass::advice {
namespace {

using profile::Category;

constexpr double smallest_page_bytes = 4096;
/// To map, clear and later unmap a page, in a virtual machine. More kernel time than that has other causes.
constexpr double dearest_fault_s = 5e-6;
constexpr double least_share_of_run = 0.05;
constexpr std::size_t most_places_named = 3;
constexpr std::string_view keeping_tunables =
    "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736";

bool already_keeps_memory(const profile::Run& run) {
  const auto tunables = run.header.environment.find("GLIBC_TUNABLES");
  return tunables != run.header.environment.end() && tunables->second.find("mmap_max=0") != std::string::npos;
}

/// The loops that the kernel worked most for. There are none where the kernel may not be sampled.
std::vector<const profile::Loop*> faulting_loops(const profile::Profile& profile, double kernel_s) {
  std::vector<const profile::Loop*> loops;
  for (const profile::Loop& loop : profile.loops) {
    if (loop.timing->kernel_time_s >= 0.1 * kernel_s) loops.push_back(&loop);
  }
  std::ranges::stable_sort(loops, std::greater(),
                           [](const profile::Loop* loop) { return loop->timing->kernel_time_s; });
  return loops;
}

std::string where_sentence(const profile::Profile& profile, std::span<const profile::Loop* const> loops) {
  std::vector<std::string> places;
  for (const profile::Loop* loop : loops) {
    std::string place = users_location_of(profile, *loop);
    if (places.size() < most_places_named && std::ranges::find(places, place) == places.end())
      places.push_back(std::move(place));
  }
  return places.empty() ? " `--events page-faults` shows where."
                        : fmt::format(" Most are at {}.", listed(places));
}

}  // namespace

std::optional<Action> keep_freed_memory(const profile::Profile& profile) {
  const profile::Run& run = *profile.run;
  if (run.paging.faults == 0 || already_keeps_memory(run)) return std::nullopt;
  const auto faults = static_cast<double>(run.paging.faults);
  const auto resident_bytes = static_cast<double>(run.paging.most_resident_bytes);
  // Each page that a process holds at its peak must be faulted in once, whatever it does.
  const double repeated = faults - run.processes * resident_bytes / smallest_page_bytes;
  double kernel_s = 0;
  double slowest_s = 0;
  for (const profile::Thread& thread : profile.threads) {
    kernel_s += thread.category_time_s[Category::system];
    slowest_s = std::max(slowest_s, thread.category_time_s[Category::system]);
  }
  if (repeated < faults / 2 || kernel_s <= 0) return std::nullopt;
  const double faults_share = std::min(1.0, faults * dearest_fault_s / kernel_s);
  const double saved_s = slowest_s * faults_share * repeated / faults;
  if (saved_s < least_share_of_run * run.wall_time_s) return std::nullopt;

  const std::vector<const profile::Loop*> loops = faulting_loops(profile, kernel_s);
  Action action{
      .rule = "page-faults",
      .title = "Keep memory that is freed and needed again",
      .text = fmt::format(
          "The kernel takes {:.2f} s, with {} page faults for a program that never holds more than {}: it "
          "gives memory back, and pays for each page again.{} Keep large arrays from one step to the next, "
          "or run with `GLIBC_TUNABLES={}`, so that the allocator keeps what is freed.",
          kernel_s, run.paging.faults, readable_bytes(resident_bytes), where_sentence(profile, loops),
          keeping_tunables),
      .seconds_saved = saved_s,
      .is_ceiling = faults_share < 1};
  for (const profile::Loop* loop : loops) action.loops.push_back(loop->id);
  return action;
}

}  // namespace loopglass::advice
