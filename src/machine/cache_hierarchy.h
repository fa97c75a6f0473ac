#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace loopglass::machine {

/// Where data can lie, nearest first.
enum class CacheLevel : std::uint8_t { l1, l2, l3, l4, memory };

/// "L2", "memory".
std::string_view name_of(CacheLevel level);
std::optional<CacheLevel> cache_level_named(std::string_view name);
/// From the system's number for it, which starts at 1.
CacheLevel cache_level_numbered(unsigned number);

struct Cache {
  CacheLevel level = CacheLevel::l1;
  std::uint64_t size_bytes = 0;
  std::optional<unsigned> sharing_cores = 1;  // Empty if the recording does not say.

  /// What each of a host's `threads` busy threads can count on.
  std::uint64_t room_bytes(unsigned threads) const;
};

/// The data caches of one host. Whatever says where a loop's data lie asks this.
class CacheHierarchy {
 public:
  CacheHierarchy() = default;
  /// Nearest first.
  explicit CacheHierarchy(std::vector<Cache> caches) : caches_(std::move(caches)) {}

  std::span<const Cache> caches() const { return caches_; }
  /// The nearest level with room for the footprint of each of `threads` threads. Empty if no cache is known,
  /// or if the answer turns on a sharing that is not.
  std::optional<CacheLevel> level_holding(std::uint64_t footprint_bytes, unsigned threads) const;
  /// The next level in each direction; the same level at the end.
  CacheLevel nearer(CacheLevel level) const;
  CacheLevel farther(CacheLevel level) const;

 private:
  std::vector<Cache> caches_;
};

/// What `threads` threads attain together, from what one core and all cores do.
double shared_rate(double one_core, double all_cores, double threads);

}  // namespace loopglass::machine
