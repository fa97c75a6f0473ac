#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace loopglass::sample {

/// Finds the programs among our descendants that use CPU time and that the timer is not loaded into.
class UnreachedPrograms {
 public:
  /// Only those that run now can be found. `segment_id` is that of the timer's shared memory.
  void look(int segment_id);
  std::vector<std::string> warnings() const { return {warnings_.begin(), warnings_.end()}; }

 private:
  std::map<std::uint32_t, std::string> judged_;  // Each process's executable, as it was then.
  std::set<std::string> warnings_;
};

}  // namespace loopglass::sample
