#include "code/flow/function_flow.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "code/flow/blocks.h"
#include "code/flow/constant_steps.h"
#include "code/flow/final_calls.h"
#include "code/flow/jump_tables.h"
#include "code/flow/leaf_calls.h"
#include "code/flow/sweep.h"

namespace loopglass::flow {
namespace {

// Each round finds the tables that are nested one level deeper, or the code after one more piece of data.
constexpr unsigned max_rounds = 12;

bool starts_instruction(const Graph& graph, LinkAddress address) {
  const std::optional<std::uint32_t> index = graph.instruction_at(address);
  return index && graph.instructions[*index].address == address;
}

class Recovery {
 public:
  Recovery(const Code& code, const binary::Function& function) : code_(code), function_(function) {}

  Graph run() && {
    find_entries();
    graph_.instructions = sweep(code_, function_);
    connect_blocks(graph_, connections_);
    FinalCalls final_calls(code_);
    for (unsigned round = 0; round < max_rounds; ++round) {
      if (final_calls.find(function_, graph_, connections_)) connect_blocks(graph_, connections_);
      JumpFindings findings = resolve_jumps(code_, function_, graph_, connections_);
      data_ = std::move(findings.tables);
      if (findings.found_new_targets) connect_blocks(graph_, connections_);
      if (!realign() && !findings.found_new_targets) break;
    }
    mark_reached();
    adopt_unreached_code();
    graph_.problem = first_problem();
    keep_blocks(graph_, reached_);
    return std::move(graph_);
  }

 private:
  void find_entries() {
    std::set<LinkAddress> pads;
    for (const binary::LandingPad& pad : code_.module.landing_pads(function_)) pads.insert(pad.pad);
    pads.erase(function_.entry);
    connections_.entries = {function_.entry};
    connections_.entries.insert(connections_.entries.end(), pads.begin(), pads.end());
  }

  void mark_reached() {
    reached_.assign(graph_.blocks.size(), false);
    for (const BlockId root : graph_.roots) mark_reachable(graph_, root, reached_);
  }

  /// The places in the function that reached code jumps to, where the sweep found no instruction starting.
  std::vector<LinkAddress> misaligned_targets() const {
    std::vector<LinkAddress> targets;
    const auto check = [&](LinkAddress target) {
      if (contains(function_, target) && !starts_instruction(graph_, target)) targets.push_back(target);
    };
    std::ranges::for_each(connections_.entries, check);
    for (BlockId block = 0; block < graph_.blocks.size(); ++block)
      if (reached_[block])
        std::ranges::for_each(targets_of(graph_.last_instruction_of(block), connections_), check);
    return targets;
  }

  /// Decodes again if data has put the sweep out of step. Says whether it did.
  bool realign() {
    mark_reached();
    misaligned_ = misaligned_targets();
    const std::size_t known = anchors_.size();
    for (const LinkAddress target : misaligned_) {
      // A jump over a prefix, into an instruction that also runs whole, is taken as a jump to its start.
      const std::optional<std::uint32_t> index = graph_.instruction_at(target);
      if (!index || !is_fallen_into(*index)) anchors_.insert(target);
    }
    if (anchors_.size() == known) return false;
    graph_.instructions = sweep(code_, function_, anchors_);
    connect_blocks(graph_, connections_);
    return true;
  }

  bool is_fallen_into(std::uint32_t instruction) const {
    return instruction > 0 && reached_[graph_.block_of(instruction - 1)] &&
           falls_through(graph_.instructions[instruction - 1], connections_);
  }

  /// Whether a block would run on into bytes that are no instruction.
  bool runs_into_gap(BlockId block) const {
    const isa::Instruction& last = graph_.last_instruction_of(block);
    const bool has_next =
        block + 1 < graph_.blocks.size() && graph_.instructions_of(block + 1).front().address == last.end();
    return !has_next && falls_through(last, connections_) && contains(function_, last.end());
  }

  void find_literals() {
    for (BlockId block = 0; block < graph_.blocks.size(); ++block) {
      if (!reached_[block]) continue;
      for (const isa::Instruction& instruction : graph_.instructions_of(block)) {
        if (!instruction.access || instruction.access->base != isa::no_register) continue;
        const LinkAddress address{static_cast<std::uint64_t>(instruction.access->displacement)};
        if (contains(function_, address)) data_.push_back(address);
      }
    }
    std::ranges::sort(data_);
  }

  /// Unreached blocks in a row are data if something reads them, or if they decode badly.
  bool is_data(BlockId first, BlockId end) const {
    const auto read = std::ranges::lower_bound(data_, graph_.instructions_of(first).front().address);
    if (read != data_.end() && *read < graph_.last_instruction_of(end - 1).end()) return true;
    // Bytes taken at random fail to decode several times as often as this.
    constexpr std::size_t instructions_per_gap = 200;
    std::size_t gaps = 0;
    for (BlockId block = first; block < end; ++block) gaps += runs_into_gap(block);
    return gaps * instructions_per_gap > graph_.blocks[end - 1].first - graph_.blocks[first].first;
  }

  /// Code that no known edge reaches: alternate entries, the cases of unread tables, or further functions.
  void adopt_unreached_code() {
    std::vector<BlockId> orphans;
    for (BlockId first = 0, end = 0; first < graph_.blocks.size(); first = end + 1) {
      const auto holds_code = [&](BlockId block) {
        return !std::ranges::all_of(graph_.instructions_of(block), is_filler);
      };
      const std::size_t before = orphans.size();
      for (end = first; end < graph_.blocks.size() && !reached_[end]; ++end)
        if (holds_code(end)) orphans.push_back(end);
      if (orphans.size() == before) continue;
      if (!std::exchange(knows_literals_, true)) find_literals();
      if (is_data(first, end)) orphans.resize(before);
    }
    // The others are likely to be reached from those that nothing jumps to.
    std::ranges::stable_partition(orphans, [&](BlockId block) {
      return std::ranges::all_of(graph_.blocks[block].predecessors, [&](BlockId earlier) {
        return std::ranges::all_of(graph_.instructions_of(earlier), is_filler);
      });
    });
    for (const BlockId orphan : orphans) {
      if (reached_[orphan]) continue;
      graph_.roots.push_back(orphan);
      mark_reachable(graph_, orphan, reached_);
    }
    graph_.has_unresolved_jump = !orphans.empty() && has_jump_to_unknown_place();
  }

  /// It is a tail call unless some code is left that only it could reach.
  bool has_jump_to_unknown_place() const {
    if (function_.kind == binary::FunctionKind::stub) return false;
    for (BlockId block = 0; block < graph_.blocks.size(); ++block) {
      const isa::Instruction& last = graph_.last_instruction_of(block);
      const bool is_through_slot =
          last.access && last.access->base == isa::no_register && last.access->index == isa::no_register;
      if (reached_[block] && last.control == isa::Control::indirect_jump && !is_through_slot &&
          !connections_.jump_targets.contains(last.address))
        return true;
    }
    return false;
  }

  std::string first_problem() const {
    if (graph_.instructions.size() >= max_instructions)
      return fmt::format("Only its first {} instructions were decoded.", max_instructions);
    const auto undecodable = [](LinkAddress at) {
      return fmt::format("The bytes at {:#x} are not a known instruction.", at.value);
    };
    if (!misaligned_.empty()) {
      if (!graph_.instruction_at(misaligned_.front())) return undecodable(misaligned_.front());
      return fmt::format("A jump to {:#x} lands inside an instruction.", misaligned_.front().value);
    }
    for (BlockId block = 0; block < graph_.blocks.size(); ++block)
      if (reached_[block] && runs_into_gap(block))
        return undecodable(graph_.last_instruction_of(block).end());
    return "";
  }

  const Code& code_;
  const binary::Function& function_;
  Graph graph_;
  Connections connections_;
  std::vector<bool> reached_;  // By block.
  std::set<LinkAddress> anchors_;
  std::vector<LinkAddress> misaligned_;
  std::vector<LinkAddress> data_;  // Where tables and constants start.
  bool knows_literals_ = false;
};

}  // namespace

FunctionFlow recover_flow(const binary::Module& module, const binary::Function& function,
                          const isa::Decoder& decoder) {
  const Code code{module, decoder};
  FunctionFlow flow{.graph = Recovery(code, function).run()};
  flow.forest = find_loops(flow.graph);
  narrow_leaf_calls(code, flow);
  fold_constant_steps(flow.graph, flow.forest, decoder.convention());
  return flow;
}

}  // namespace loopglass::flow
