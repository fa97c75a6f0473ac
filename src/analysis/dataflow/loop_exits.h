#pragma once

#include <optional>
#include <span>
#include <vector>

#include "code/flow/paths.h"

namespace loopglass::dataflow {

struct ExitTest {
  std::size_t position = 0;  // Of the comparison in its path.
  isa::Condition leaves_if = isa::Condition::none;
};

/// The position of the last instruction before the branch at `branch` that writes what it tests.
std::optional<std::size_t> condition_source(std::span<const isa::Instruction* const> path,
                                            std::size_t branch);

/// Whether one iteration can leave the loop in more than one place, if only to stop the program.
bool has_early_exit(const flow::Graph& graph, const flow::Loop& loop, std::span<const flow::BlockId> path);

/// The integer comparisons on a path that can end its loop, in order.
std::vector<ExitTest> find_exit_tests(const flow::Graph& graph, const flow::Loop& loop, flow::Route path);

/// Whether the code that ran has only one reason to leave the loop, however often the compiler copied its
/// test.
bool has_one_exit_test(const flow::FunctionFlow& flow, const flow::Region& region);

}  // namespace loopglass::dataflow
