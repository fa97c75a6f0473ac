#pragma once

#include <optional>
#include <vector>

#include "analysis/profile_builder/pending_function.h"

namespace loopglass::profile {

/// The ids that functions and loops got, in the order that they came in; empty for those not listed.
struct Numbering {
  std::vector<std::optional<FunctionId>> functions;
  std::vector<std::vector<std::optional<LoopId>>> loops;  // Then by flow::LoopId.
};

struct Listing {
  std::vector<Function> functions;
  std::vector<Loop> loops;
  Numbering numbering;
};

/// Gives what is listed its ids and links. A large binary's functions come in batches, so that they are never
/// all held twice.
class Lister {
 public:
  explicit Lister(std::size_t most_functions);

  /// These follow the earlier ones: hottest first, and otherwise in the order given.
  void add(std::vector<PendingFunction> all_pending);
  Listing finish() &&;

 private:
  Loop number_loop(PendingLoop pending, std::size_t position);
  void link_callees();

  Listing listing_;
  std::vector<std::vector<Loop>> batches_;
  std::size_t loop_count_ = 0;
  std::vector<const binary::Function*> function_bodies_;  // By FunctionId.
  std::vector<const binary::Function*> callee_bodies_;    // Loop by loop.
};

}  // namespace loopglass::profile
