#include "analysis/pipeline/longest_chain.h"

#include <algorithm>

// If an iteration took fewer cycles than the longest chain, the results on that chain would come later and
// later. So: assume a figure, relax the times of all results, and look for a ring among the links that
// delayed them last. Such a ring gives a higher figure. When the times settle, the figure is exact.
namespace loopglass::pipeline {
namespace {

constexpr std::uint32_t none = UINT32_MAX;
constexpr double rounding = 1e-6;
/// Real loops need about five. This bounds the work on a contrived one.
constexpr int most_sweeps = 256;

class Search {
 public:
  Search(std::span<const dataflow::Dependency> dependencies, std::span<const double> latencies,
         double at_least)
      : dependencies_(dependencies), latencies_(latencies), best_{at_least} {
    std::uint32_t last = 0;
    for (const dataflow::Dependency& link : dependencies) last = std::max({last, link.from, link.to});
    results_.resize(last + 1);
  }

  Chain run() && {
    for (std::uint32_t id = 0; id < dependencies_.size(); ++id)
      if (dependencies_[id].from == dependencies_[id].to &&
          latencies_[id] > best_.cycles * dependencies_[id].iterations)
        best_ = {latencies_[id] / dependencies_[id].iterations, {dependencies_[id]}};
    // A ring cannot form in the first sweep without going on to grow in the second.
    for (int sweep = 0, since_start = 0; sweep < most_sweeps && relax(); ++sweep) {
      if (++since_start < 2 || !adopt_longest_ring()) continue;
      std::ranges::fill(results_, Result{});
      since_start = 0;
    }
    return std::move(best_);
  }

 private:
  struct Result {
    double ready = 0;
    std::uint32_t delayed_by = none;  // A dependency.
    std::uint32_t seen_from = none;
  };

  /// Returns whether any result was delayed.
  bool relax() {
    bool delayed = false;
    for (std::uint32_t id = 0; id < dependencies_.size(); ++id) {
      const dataflow::Dependency& link = dependencies_[id];
      const double ready = results_[link.from].ready + latencies_[id] - best_.cycles * link.iterations;
      if (ready <= results_[link.to].ready + rounding) continue;
      results_[link.to] = {ready, id};
      delayed = true;
    }
    return delayed;
  }

  bool adopt_longest_ring() {
    const double before = best_.cycles;
    for (Result& result : results_) result.seen_from = none;
    for (std::uint32_t start = 0; start < results_.size(); ++start) {
      std::uint32_t at = start;
      while (results_[at].delayed_by != none && results_[at].seen_from == none) {
        results_[at].seen_from = start;
        at = dependencies_[results_[at].delayed_by].from;
      }
      if (results_[at].seen_from == start) adopt_if_longer(at);
    }
    return best_.cycles > before;
  }

  template <class Visit>
  void walk_ring_backwards(std::uint32_t start, Visit visit) const {
    std::uint32_t at = start;
    do {
      const std::uint32_t id = results_[at].delayed_by;
      visit(id);
      at = dependencies_[id].from;
    } while (at != start);
  }

  void adopt_if_longer(std::uint32_t start) {
    double latency = 0;
    double iterations = 0;
    walk_ring_backwards(start, [&](std::uint32_t id) {
      latency += latencies_[id];
      iterations += dependencies_[id].iterations;
    });
    if (latency <= best_.cycles * iterations) return;
    best_.cycles = latency / iterations;
    best_.links.clear();
    walk_ring_backwards(start, [&](std::uint32_t id) { best_.links.push_back(dependencies_[id]); });
    std::ranges::reverse(best_.links);
    std::ranges::rotate(best_.links, std::ranges::min_element(best_.links, {}, &dataflow::Dependency::to));
  }

  std::span<const dataflow::Dependency> dependencies_;
  std::span<const double> latencies_;
  std::vector<Result> results_;
  Chain best_;
};

}  // namespace

Chain longest_chain(std::span<const dataflow::Dependency> dependencies, std::span<const double> latencies,
                    double at_least) {
  return Search(dependencies, latencies, at_least).run();
}

}  // namespace loopglass::pipeline
