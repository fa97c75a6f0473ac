#include "collect/sample/address_space.h"

#include <algorithm>

namespace loopglass::sample {

void AddressSpace::map(RuntimeAddress begin, RuntimeAddress end, experiment::Location start) {
  if (begin >= end) return;
  auto covered = by_end_.upper_bound(begin);
  while (covered != by_end_.end() && covered->second.begin < end) {
    const Range old = covered->second;
    if (old.begin < begin) by_end_.emplace(begin, old);
    if (covered->first > end) {
      covered->second = {end, old.at(end)};
      break;
    }
    covered = by_end_.erase(covered);
  }
  by_end_.emplace(end, Range{begin, start});
}

std::optional<experiment::Location> AddressSpace::find(RuntimeAddress address) const {
  const auto next = by_end_.upper_bound(address);
  if (next == by_end_.end() || address < next->second.begin) return std::nullopt;
  return next->second.at(address);
}

std::vector<AddressSpace::Piece> AddressSpace::pieces_within(RuntimeAddress begin, RuntimeAddress end) const {
  std::vector<Piece> pieces;
  for (auto next = by_end_.upper_bound(begin); next != by_end_.end() && next->second.begin < end; ++next) {
    const RuntimeAddress first = std::max(begin, next->second.begin);
    pieces.push_back({first, std::min(end, next->first), next->second.at(first)});
  }
  return pieces;
}

}  // namespace loopglass::sample
