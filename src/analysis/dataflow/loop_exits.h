#pragma once

#include <vector>

#include "code/flow/paths.h"

namespace loopglass::dataflow {

struct ExitTest {
  std::size_t position = 0;  // Of the comparison in its path.
  isa::Condition leaves_if = isa::Condition::none;
};

/// The integer comparisons on a path that can end its loop, in order.
std::vector<ExitTest> find_exit_tests(const flow::Graph& graph, const flow::Loop& loop, flow::Route path);

/// Whether the code that ran has only one reason to leave the loop, however often the compiler copied its
/// test.
bool has_one_exit_test(const flow::FunctionFlow& flow, const flow::Region& region);

}  // namespace loopglass::dataflow
