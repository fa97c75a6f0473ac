#include "machine/cache_hierarchy.h"

#include <algorithm>
#include <array>

namespace loopglass::machine {
namespace {

constexpr std::array<std::string_view, 5> level_names = {"L1", "L2", "L3", "L4", "memory"};

}  // namespace

std::string_view name_of(CacheLevel level) { return level_names.at(static_cast<std::size_t>(level)); }

std::optional<CacheLevel> cache_level_named(std::string_view name) {
  const auto* found = std::ranges::find(level_names, name);
  if (found == level_names.end()) return std::nullopt;
  return static_cast<CacheLevel>(found - level_names.begin());
}

CacheLevel cache_level_numbered(unsigned number) {
  return static_cast<CacheLevel>(std::clamp(number, 1U, static_cast<unsigned>(CacheLevel::memory)) - 1);
}

std::uint64_t Cache::room_bytes(unsigned threads) const {
  return size_bytes / std::max(1U, std::min(threads, sharing_cores.value_or(threads)));
}

std::optional<CacheLevel> CacheHierarchy::level_holding(std::uint64_t footprint_bytes,
                                                        unsigned threads) const {
  for (const Cache& cache : caches_) {
    if (footprint_bytes <= cache.room_bytes(threads)) return cache.level;
    if (!cache.sharing_cores && footprint_bytes <= cache.size_bytes) return std::nullopt;
  }
  return caches_.empty() ? std::nullopt : std::optional(CacheLevel::memory);
}

CacheLevel CacheHierarchy::nearer(CacheLevel level) const {
  const auto same = std::ranges::lower_bound(caches_, level, {}, &Cache::level);
  return same == caches_.begin() ? CacheLevel::l1 : std::prev(same)->level;
}

CacheLevel CacheHierarchy::farther(CacheLevel level) const {
  const auto next = std::ranges::upper_bound(caches_, level, {}, &Cache::level);
  return next == caches_.end() ? CacheLevel::memory : next->level;
}

double shared_rate(double one_core, double all_cores, double threads) {
  return std::min(one_core * threads, std::max(one_core, all_cores));
}

}  // namespace loopglass::machine
