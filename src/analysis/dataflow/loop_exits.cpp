#include "analysis/dataflow/loop_exits.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace loopglass::dataflow {
namespace {

using isa::Condition;

constexpr std::pair<Condition, Condition> opposites[] = {{Condition::equal, Condition::not_equal},
                                                         {Condition::less, Condition::greater_equal},
                                                         {Condition::greater, Condition::less_equal},
                                                         {Condition::below, Condition::above_equal},
                                                         {Condition::above, Condition::below_equal}};

Condition opposite(Condition condition) {
  for (const auto& [one, other] : opposites) {
    if (condition == one) return other;
    if (condition == other) return one;
  }
  return Condition::other;
}

bool is_outside(const flow::Loop& loop, flow::BlockId block) {
  return !std::ranges::binary_search(loop.blocks, block);
}

/// Whether a block can leave the loop other than to stop the program.
bool is_exiting(const flow::Graph& graph, const flow::Loop& loop, flow::BlockId block) {
  return std::ranges::any_of(graph.blocks[block].successors, [&](flow::BlockId next) {
    const isa::Instruction& last = graph.instructions_of(next).back();
    const bool stops =
        graph.blocks[next].successors.empty() && (last.is_call() || last.control == isa::Control::trap);
    return !stops && is_outside(loop, next);
  });
}

/// The position of the comparison that the branch at `branch` acts on.
std::optional<std::size_t> comparison_for(flow::Route path, std::size_t branch) {
  if (path.instructions[branch]->comparison) return branch;
  const std::optional<std::size_t> source = condition_source(path.instructions, branch);
  return source && path.instructions[*source]->comparison ? source : std::nullopt;
}

/// The comparison that the branch at the end of `block` acts on, if it is in that block.
const isa::Instruction* closing_comparison(const flow::Graph& graph, flow::BlockId block) {
  std::vector<const isa::Instruction*> code;
  for (const isa::Instruction& instruction : graph.instructions_of(block)) code.push_back(&instruction);
  const auto position = comparison_for({code}, code.size() - 1);
  return position ? code[*position] : nullptr;
}

bool compare_alike(const isa::Instruction* a, const isa::Instruction* b) {
  if (a == nullptr || b == nullptr || a->access.has_value() != b->access.has_value()) return false;
  return a->reads == b->reads && a->comparison->constant == b->comparison->constant &&
         (!a->access || a->access->displacement == b->access->displacement);
}

}  // namespace

std::optional<std::size_t> condition_source(std::span<const isa::Instruction* const> path,
                                            std::size_t branch) {
  for (std::size_t position = branch; position-- > 0;)
    if (path[position]->writes.intersects(path[branch]->reads)) return position;
  return std::nullopt;
}

bool has_early_exit(const flow::Graph& graph, const flow::Loop& loop, std::span<const flow::BlockId> path) {
  // Compilers copy the closing test into several paths, but one path passes it only once.
  return std::ranges::count_if(path, [&](flow::BlockId block) {
           return std::ranges::any_of(graph.blocks[block].successors,
                                      [&](flow::BlockId next) { return is_outside(loop, next); });
         }) > 1;
}

std::vector<ExitTest> find_exit_tests(const flow::Graph& graph, const flow::Loop& loop, flow::Route path) {
  std::vector<ExitTest> tests;
  for (std::size_t position = 0; position < path.instructions.size(); ++position) {
    const isa::Instruction& branch = *path.instructions[position];
    if (branch.control != isa::Control::branch || !is_exiting(graph, loop, *graph.block_at(branch.address)))
      continue;
    const auto comparison = comparison_for(path, position);
    if (!comparison || (!tests.empty() && *comparison < tests.back().position)) continue;
    const auto target = graph.block_at(branch.target);
    const bool stays_if_taken = target && !is_outside(loop, *target);
    tests.push_back({*comparison, stays_if_taken ? opposite(branch.condition) : branch.condition});
  }
  return tests;
}

bool has_one_exit_test(const flow::FunctionFlow& flow, const flow::Region& region) {
  const flow::Loop& loop = flow.forest.loops[*region.loop];
  std::vector<const isa::Instruction*> tests;
  for (const flow::BlockId block : loop.blocks) {
    if (!is_exiting(flow.graph, loop, block)) continue;
    const auto node = region.node_of(block, flow.forest);
    if (node && region.nodes[*node].frequency > 0) tests.push_back(closing_comparison(flow.graph, block));
  }
  return std::ranges::adjacent_find(tests, std::not_fn(compare_alike)) == tests.end();
}

}  // namespace loopglass::dataflow
