#pragma once

#include <map>

#include "code/flow/blocks.h"
#include "code/flow/sweep.h"

namespace loopglass::flow {

/// Finds the calls that never return. Falling through one would join unrelated code into false loops.
class FinalCalls {
 public:
  explicit FinalCalls(const Code& code) : code_(code) {}

  /// Adds them to `connections`, and says whether any is new. `graph` must have its blocks.
  bool find(const binary::Function& function, const Graph& graph, Connections& connections);

 private:
  bool never_returns(LinkAddress callee, unsigned depth);
  bool has_no_way_out(const binary::Function& function, unsigned depth);
  bool stub_never_returns(const binary::Function& stub, unsigned depth);

  const Code& code_;
  std::map<LinkAddress, bool> verdicts_;
};

}  // namespace loopglass::flow
