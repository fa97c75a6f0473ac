#pragma once

#include <optional>
#include <string>

#include "advice/core_model.h"
#include "advice/traffic.h"

namespace loopglass::advice {

/// Where the cycles of one iteration go.
struct Budget {
  double core = 0;    // With the data in L1.
  double memory = 0;  // To bring the data. The core works meanwhile.
  double stalls = 0;  // Mispredicted branches, calls, spills and entering the loop, which nothing hides.

  double cycles() const;
};

/// Explains an iteration's time, and says what a change would make of it.
class Forecast {
 public:
  explicit Forecast(const HotCode& code);

  const Budget& now() const { return now_; }
  /// From the counting run.
  std::optional<double> measured_cycles() const { return measured_cycles_; }
  /// Whether too little is known of the memory's part for a gain to be more than a ceiling.
  bool gives_ceilings() const;
  bool waits_for_memory() const;
  bool mispredicts() const;
  /// Whether it comes near the limit of the arithmetic units, or of the level that it is known to wait for.
  bool runs_at_its_roof() const;
  /// The least share of the data beyond L2 that one call of its loop nest reads again.
  double reread_share() const;
  /// The level that the data come from, as far as is known.
  const std::string& level_name() const { return hierarchy_.name(level_); }
  double thread_scaling(unsigned threads) const;

  /// The budget with the core's part changed.
  Budget with(const CoreChange& change) const;
  /// The memory's part, if every stream used its cache lines whole and the footprint shrank to that share.
  double contiguous_memory_cycles(double footprint_share = 1) const;
  /// The same, if the data that are read again were still in L2.
  double blocked_memory_cycles() const;
  double speedup(const Budget& after) const { return now_.cycles() / after.cycles(); }

 private:
  void explain_measurement();

  const HotCode& code_;
  Hierarchy hierarchy_;
  Traffic traffic_;
  std::optional<double> measured_cycles_;
  std::size_t level_ = 0;
  Budget now_;
};

}  // namespace loopglass::advice
