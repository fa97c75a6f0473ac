#include "analysis/profile_builder/recursion.h"

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

namespace loopglass::profile {
namespace {

bool make_a_vast_tree(const Stacks& stacks) {
  std::unordered_map<std::uint64_t, std::uint64_t> nodes;  // By the parent and the site.
  for (const WeightedStack& stack : stacks.all) {
    std::uint64_t node = 0;
    for (auto site = stack.sites.rbegin(); site != stack.sites.rend(); ++site)
      node = nodes.try_emplace(node << 32 | *site, nodes.size() + 1).first->second;
    if (nodes.size() > most_calls_with_recursion) return true;
  }
  return false;
}

/// Both lists are innermost first.
std::vector<SiteId> without_recursion(const CodeMap& map, const std::vector<SiteId>& sites) {
  const auto function_of = [&](SiteId site) { return map.sites[site].function; };
  std::vector<SiteId> kept;
  for (auto site = sites.rbegin(); site != sites.rend(); ++site) {
    kept.erase(std::ranges::find(kept, function_of(*site), function_of), kept.end());
    kept.push_back(*site);
  }
  return {kept.rbegin(), kept.rend()};
}

}  // namespace

std::optional<Stacks> collapse_vast_recursion(const CodeMap& map, const Stacks& stacks) {
  if (!make_a_vast_tree(stacks)) return std::nullopt;
  Stacks collapsed{.any_recorded = stacks.any_recorded, .cut_off_pct = stacks.cut_off_pct};
  bool any_recurs = false;
  for (const WeightedStack& stack : stacks.all) {
    WeightedStack& shorter = collapsed.all.emplace_back(stack);
    shorter.sites = without_recursion(map, stack.sites);
    any_recurs |= shorter.sites.size() < stack.sites.size();
  }
  return any_recurs ? std::optional(std::move(collapsed)) : std::nullopt;
}

}  // namespace loopglass::profile
