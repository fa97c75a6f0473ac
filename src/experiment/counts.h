#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/address.h"

namespace loopglass::experiment {

/// How often each instruction in the range ran.
struct BlockCount {
  AddressRange range;
  std::uint64_t executions = 0;
};

struct EdgeCount {
  LinkAddress from;  // The last instruction of one block.
  LinkAddress to;    // The first of the next.
  std::uint64_t traversals = 0;
};

/// Exact counts of one function over all threads and processes, or the reason why it has none.
struct FunctionCounts {
  std::string module_key;
  LinkAddress entry;
  std::string refusal;  // A sentence; empty when the counts are exact.
  std::uint64_t calls = 0;
  std::vector<BlockCount> blocks;  // By address.
  std::vector<EdgeCount> edges;
};

/// The counting run, summed over its ranks.
struct Counts {
  std::vector<FunctionCounts> functions;
  std::vector<std::string> notes;  // Warnings, such as a second run that did other work than the first.
};

}  // namespace loopglass::experiment
