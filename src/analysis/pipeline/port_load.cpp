#include "analysis/pipeline/port_load.h"

#include <algorithm>
#include <bit>

namespace loopglass::pipeline {

using machine::PortSet;
using machine::PortUse;

void PortLoad::add(std::span<const PortUse> uses, double times) {
  for (const PortUse& use : uses) {
    std::size_t place = 0;
    while (place < count_ && uses_[place].ports != use.ports) ++place;
    if (place == capacity) continue;
    if (place == count_) uses_[count_++].ports = use.ports;
    uses_[place].cycles += use.cycles * times;
  }
}

PortUse PortLoad::densest(PortSet among) const {
  // The densest set is one that some instruction uses, or a union of such sets that overlap.
  std::array<PortSet, 2 * capacity> sets;
  std::size_t set_count = 0;
  const auto consider = [&](PortSet ports) {
    const auto known = std::span(sets).first(set_count);
    if (ports != 0 && set_count < sets.size() && std::ranges::find(known, ports) == known.end())
      sets[set_count++] = ports;
  };
  const auto uses = std::span(uses_).first(count_);
  for (const PortUse& use : uses) consider(use.ports & among);

  PortUse densest;
  for (std::size_t next = 0; next < set_count; ++next) {
    const PortSet set = sets[next];
    double cycles = 0;
    for (const PortUse& use : uses) {
      const PortSet ports = use.ports & among;
      if ((ports & set) == 0) continue;
      if ((ports & ~set) == 0) {
        cycles += use.cycles;
      } else if ((set & ~ports) != 0) {
        consider(set | ports);
      }
    }
    cycles /= std::popcount(set);
    if (cycles > densest.cycles) densest = {set, cycles};
  }
  return densest;
}

double PortLoad::busiest(PortSet among) const { return densest(among).cycles; }

std::array<double, 64> PortLoad::by_port() const {
  std::array<double, 64> cycles{};
  PortSet free = ~PortSet{0};
  for (PortUse full = densest(free); full.ports != 0; full = densest(free)) {
    free &= ~full.ports;
    for (PortSet ports = full.ports; ports != 0; ports &= ports - 1)
      cycles[std::countr_zero(ports)] = full.cycles;
  }
  return cycles;
}

}  // namespace loopglass::pipeline
