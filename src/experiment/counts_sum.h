#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "experiment/counts.h"

namespace loopglass::experiment {

/// Adds up the counts of ranks. A function that one rank could not count has no counts at all.
class CountsSum {
 public:
  void add(const Counts& counts);
  Counts total() const;

 private:
  struct FunctionSum {
    std::string refusal;
    std::uint64_t calls = 0;
    std::map<AddressRange, std::uint64_t> blocks;
    std::map<std::pair<LinkAddress, LinkAddress>, std::uint64_t> edges;
  };

  std::map<std::pair<std::string, LinkAddress>, FunctionSum> functions_;
  std::vector<std::string> notes_;
};

}  // namespace loopglass::experiment
