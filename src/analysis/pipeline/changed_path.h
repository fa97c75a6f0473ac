#pragma once

#include <vector>

#include "analysis/pipeline/costed_path.h"
#include "analysis/pipeline/port_load.h"

namespace loopglass::pipeline {

/// What a path asks of the CPU after a change, for the work of one pass of the original. An instruction that
/// takes over the work of several is counted as a fraction of itself.
class ChangedPath {
 public:
  /// `dependency` is that of the unchanged path. The arguments must outlive this.
  ChangedPath(const CostedPath& path, const LoopChange& change, DependencyKind dependency);

  /// All but the dependency.
  CycleBounds throughput_bounds() const;
  Chain longest_chain(double at_least = 0) const;
  const PortLoad& ports() const { return ports_; }

 private:
  /// One part of an instruction: its operation, or its load or store.
  struct Part {
    const machine::Cost* cost = nullptr;
    double share = 1;
  };
  struct Timing {
    const machine::Cost* operation = nullptr;
    double share = 1;          // Of its latencies.
    bool in_register = false;  // Its memory operand is gone.
  };

  void add(const Step& step);
  bool becomes_multiplication(const Step& step) const;
  bool is_removed(const Step& step) const;
  bool loses_access(const Step& step) const;
  bool is_widened(const Step& step) const;
  bool is_contiguous(const Step& step) const;
  double share_of(const Step& step) const;
  Part operation_of(const Step& step) const;
  double straddling_factor(const Step& step, unsigned vector_bytes) const;
  void add_access(const Step& step, const Part& operation);
  void add_stalled_loads();
  double fetch_cycles() const;
  double forwarding_latency(const dataflow::Dependency& link) const;
  double latency_of(const dataflow::Dependency& link) const;

  const CostedPath& path_;
  const LoopChange& change_;
  DependencyKind dependency_;
  unsigned vector_bits_;
  double loop_share_ = 1;  // Passes of the changed loop for one of the original.
  double slots_ = 0;
  double taken_branches_ = 0;
  PortLoad ports_;
  std::vector<Timing> timings_;
};

}  // namespace loopglass::pipeline
