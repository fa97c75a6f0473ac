#include "analysis/profile_builder/stacks.h"

#include <algorithm>
#include <map>

#include "code/binary/names.h"

namespace loopglass::profile {
namespace {

/// Where a path passes from the OpenMP runtime into a region.
struct RegionEntry {
  SampledFunctionId region = 0;
  std::size_t inner_size = 0;  // The frames from the leaf to the region.
  bool is_worker = false;      // Nothing of the program lies above it.
};

std::optional<RegionEntry> outermost_region(const CodeMap& map, const std::vector<SiteId>& sites) {
  bool is_worker = true;
  for (std::size_t size = sites.size(); size > 0; --size) {
    const SampledFunction& sampled = map.function_at(sites[size - 1]);
    if (sampled.code && binary::is_openmp_region(sampled.code->function->symbol)) {
      return RegionEntry{map.sites[sites[size - 1]].function, size, is_worker};
    }
    is_worker &= sampled.category != Category::exe;
  }
  return std::nullopt;
}

/// Only the opening thread's paths show who opened a region; workers are shared out in the same proportions.
std::vector<WeightedStack> continue_workers(const CodeMap& map, std::vector<WeightedStack> stacks) {
  struct Openers {
    std::map<std::vector<SiteId>, double> time_s;
    double total_s = 0;
  };
  std::map<SampledFunctionId, Openers> openers;
  std::vector<std::optional<RegionEntry>> entries;
  entries.reserve(stacks.size());
  for (const WeightedStack& stack : stacks) {
    const auto& entry = entries.emplace_back(outermost_region(map, stack.sites));
    if (!entry || entry->is_worker) continue;
    openers[entry->region].time_s[{stack.sites.begin() + entry->inner_size, stack.sites.end()}] +=
        stack.time_s;
    openers[entry->region].total_s += stack.time_s;
  }

  std::vector<WeightedStack> continued;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    const auto found = entries[i] && entries[i]->is_worker ? openers.find(entries[i]->region) : openers.end();
    if (found == openers.end()) {
      continued.push_back(std::move(stacks[i]));
      continue;
    }
    for (const auto& [outer, time_s] : found->second.time_s) {
      const double share = time_s / found->second.total_s;
      WeightedStack& stack = continued.emplace_back(WeightedStack{stacks[i].sites, share * stacks[i].time_s,
                                                                  share * stacks[i].samples, stacks[i].rank});
      stack.sites.resize(entries[i]->inner_size);
      stack.sites.insert(stack.sites.end(), outer.begin(), outer.end());
    }
  }
  return continued;
}

}  // namespace

Stacks weigh_stacks(const CodeMap& map, const SampleSums& sums) {
  std::vector<double> with_path_ns(sums.parts.size());
  double recorded = 0;
  double cut_off = 0;
  for (const auto& [stack, weight] : sums.stacks) {
    with_path_ns[map.sites[stack.sites.front()].part] += static_cast<double>(weight.ns);
    recorded += static_cast<double>(weight.samples);
    if (!stack.complete) cut_off += static_cast<double>(weight.samples);
  }

  std::vector<WeightedStack> all;
  for (const auto& [stack, weight] : sums.stacks) {
    if (weight.ns == 0) continue;
    const PartId part = map.sites[stack.sites.front()].part;
    const double share = static_cast<double>(weight.ns) / with_path_ns[part];
    const Weight whole = sums.parts[part].weight;
    all.push_back(
        {stack.sites, share * whole.seconds(), share * static_cast<double>(whole.samples), stack.rank});
  }
  for (SiteId site = 0; site < sums.sites.size(); ++site) {
    const Weight weight = sums.sites[site];
    if (weight.ns > 0 && with_path_ns[map.sites[site].part] == 0)
      all.push_back({{site}, weight.seconds(), static_cast<double>(weight.samples)});
  }
  return {continue_workers(map, std::move(all)), recorded > 0,
          recorded > 0 ? std::optional(100 * cut_off / recorded) : std::nullopt};
}

}  // namespace loopglass::profile
