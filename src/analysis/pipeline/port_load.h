#pragma once

#include <array>
#include <span>
#include <vector>

#include "machine/cost.h"

namespace loopglass::pipeline {

/// Work for a CPU's ports, which a perfect scheduler spreads as evenly as each instruction allows.
class PortLoad {
 public:
  void add(std::span<const machine::PortUse> uses, double times);

  /// Cycles of the busiest of these ports. No work may lie both inside and outside them.
  double busiest(machine::PortSet among) const;
  /// Cycles by bit of a PortSet.
  std::array<double, 64> by_port() const;

 private:
  /// The ports with the most work each that only they can do, and that work.
  machine::PortUse densest(machine::PortSet among) const;

  static constexpr std::size_t capacity = 64;  // A CPU has about 30 different sets.
  std::array<machine::PortUse, capacity> uses_;
  std::size_t count_ = 0;
};

}  // namespace loopglass::pipeline
