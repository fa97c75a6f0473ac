#include "code/flow/jump_tables.h"

#include <algorithm>
#include <tuple>

#include "code/flow/slices.h"

namespace loopglass::flow {
namespace {

using isa::Condition;

constexpr unsigned max_path_blocks = 5;
constexpr unsigned max_paths_per_jump = 600;
constexpr std::uint64_t max_table_entries = 1 << 14;
constexpr std::uint64_t max_entries_per_function = 1 << 20;

/// The values that an index can take.
struct Bounds {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  bool checked = false;  // By a comparison. Otherwise the table may well end sooner.
};

/// One way in which a jump's target is computed.
struct Dispatch {
  LinkAddress jump;
  Expression target;
  Bounds bounds;

  bool has_table() const { return target.loaded.has_value(); }
  const Linear& indexed() const { return has_table() ? target.loaded->address : target; }
  std::uint64_t at(std::uint64_t index) const { return indexed().constant + indexed().factor * index; }
  std::uint64_t start() const { return at(bounds.first); }
};

/// Whether the target is a constant, or is read from a table at a known address, or is computed from an
/// index.
bool is_enumerable(const Expression& target, const binary::Module& module) {
  if (target.factor == 0) return true;
  if (!target.loaded) return target.factor > 1 && module.function_at({target.constant}) != nullptr;
  const Linear& address = target.loaded->address;
  return address.factor >= target.loaded->size_bytes && address.factor <= 64 && address.constant != 0 &&
         !module.bytes_at({address.constant}).empty();
}

/// The greatest unsigned value that goes this way at a branch, after a comparison with `limit`.
std::optional<std::uint64_t> greatest_value(Condition condition, bool taken, std::uint64_t limit) {
  if (condition == (taken ? Condition::below_equal : Condition::above)) return limit;
  if (condition == (taken ? Condition::below : Condition::above_equal)) return limit - 1;
  return std::nullopt;
}

class Resolver {
 public:
  Resolver(const Code& code, const binary::Function& function, const Graph& graph)
      : code_(code), function_(function), graph_(graph), slicer_(code, graph) {}

  /// Looks further back along each way to the jump until the target and its bounds are known.
  void trace(BlockId jump_block) {
    std::vector<std::vector<BlockId>> pending{{jump_block}};
    for (unsigned tried = 0; tried < pending.size(); ++tried) {
      const std::vector<BlockId> blocks = pending[tried];
      const std::optional<Dispatch> dispatch = dispatch_along(blocks);
      const std::vector<BlockId> earlier = ways_into(blocks.back());
      const bool can_extend = blocks.size() < max_path_blocks && !earlier.empty() &&
                              pending.size() + earlier.size() <= max_paths_per_jump;
      if (dispatch && (dispatch->bounds.checked || !can_extend)) {
        dispatches_.push_back(*dispatch);
      } else if (can_extend) {
        for (const BlockId block : earlier) pending.emplace_back(blocks).push_back(block);
      }
    }
  }

  /// Reads the tables. They are read last because an unchecked one ends where the next one starts.
  JumpFindings read(Connections& connections) {
    JumpFindings findings;
    for (const Dispatch& dispatch : dispatches_)
      if (dispatch.has_table()) findings.tables.push_back({dispatch.start()});
    std::ranges::sort(findings.tables);
    std::set<std::tuple<LinkAddress, std::uint64_t, std::uint64_t, std::uint64_t>> done;
    for (const Dispatch& dispatch : dispatches_) {
      // Paths that never meet the check are those of a first iteration, or too long: the check still holds.
      if (!dispatch.bounds.checked && checked_tables_.contains(dispatch.start())) {
        add_targets(dispatch, checked_tables_[dispatch.start()], findings, connections);
      } else if (done.emplace(dispatch.jump, dispatch.start(), dispatch.bounds.last, dispatch.target.constant)
                     .second) {
        add_targets(dispatch, dispatch.bounds, findings, connections);
      }
    }
    return findings;
  }

 private:
  std::vector<BlockId> ways_into(BlockId block) const {
    std::vector<BlockId> ways = graph_.blocks[block].predecessors;
    std::erase_if(ways, [&](BlockId way) {
      return graph_.blocks[way].predecessors.empty() &&
             std::ranges::all_of(graph_.instructions_of(way), is_filler);
    });
    return ways;
  }

  /// `blocks` runs backwards from the jump.
  std::optional<Dispatch> dispatch_along(const std::vector<BlockId>& blocks) {
    constexpr std::uint32_t max_steps_per_block = 400;
    path_.clear();
    for (const BlockId id : blocks) {
      const Block& block = graph_.blocks[id];
      const std::uint32_t steps = std::min(block.count, max_steps_per_block);
      for (std::uint32_t step = 1; step <= steps; ++step) path_.push_back(block.first + block.count - step);
      if (steps < block.count) break;
    }
    std::ranges::reverse(path_);
    slicer_.follow(path_);
    Dispatch dispatch{graph_.instructions[path_.back()].address, slicer_.jump_target()};
    if (!is_enumerable(dispatch.target, code_.module)) return std::nullopt;
    dispatch.bounds = bounds_of(dispatch.indexed());
    if (dispatch.bounds.checked && dispatch.has_table()) {
      Bounds& widest = checked_tables_.try_emplace(dispatch.start(), dispatch.bounds).first->second;
      widest.last =
          widest.first + std::max(widest.last - widest.first, dispatch.bounds.last - dispatch.bounds.first);
    }
    return dispatch;
  }

  Bounds bounds_of(const Linear& index) {
    if (index.factor == 0) return {.checked = true};
    for (std::size_t step = path_.size() - 1; step-- > 0;)
      if (const std::optional<Bounds> bounds = bounds_from_branch(step, index)) return *bounds;
    return {.last = index.max_index};
  }

  std::optional<Bounds> bounds_from_branch(std::size_t step, const Linear& index) {
    const isa::Instruction& branch = graph_.instructions[path_[step]];
    const bool taken = path_[step + 1] != path_[step] + 1;
    if (branch.control != isa::Control::branch || !greatest_value(branch.condition, taken, 0))
      return std::nullopt;
    while (step > 0 && !graph_.instructions[path_[step]].writes.contains(isa::flags_register)) --step;
    if (!graph_.instructions[path_[step]].comparison) return std::nullopt;
    const auto [left, limit] = slicer_.compared_at(step);
    if (!limit || left.factor != 1 || left.constant != 0 || left.symbol != index.symbol) return std::nullopt;
    const std::uint64_t greatest = *greatest_value(branch.condition, taken, *limit);
    if (greatest >= max_table_entries) return std::nullopt;
    const std::uint64_t first = index.offset - left.offset;
    return Bounds{first, first + greatest, true};
  }

  std::optional<LinkAddress> target_at(const Dispatch& dispatch, std::uint64_t position) const {
    if (!dispatch.has_table()) return LinkAddress{position};
    const Expression& target = dispatch.target;
    const auto entry =
        read_value(code_.module, position, target.loaded->size_bytes, target.loaded->sign_extends);
    if (!entry) return std::nullopt;
    return LinkAddress{target.constant + target.factor * (*entry + target.offset)};
  }

  /// Compilers point the cases that cannot happen at the end of the function.
  bool is_plausible(LinkAddress target) const {
    const std::optional<std::uint32_t> index = graph_.instruction_at(target);
    return index ? graph_.instructions[*index].address == target
                 : std::ranges::count(function_.ranges, target, &AddressRange::end) != 0;
  }

  void add_targets(const Dispatch& dispatch, Bounds bounds, JumpFindings& findings,
                   Connections& connections) {
    const std::uint64_t count = std::min(bounds.last - bounds.first, max_table_entries) + 1;
    // Without a table, only a check or a mask says where the targets end.
    if (!dispatch.has_table() && !bounds.checked && count > UINT8_MAX) return;
    for (std::uint64_t index = 0; index < count && entries_left_ > 0; ++index, --entries_left_) {
      const std::uint64_t position = dispatch.start() + index * dispatch.indexed().factor;
      const std::optional<LinkAddress> target = target_at(dispatch, position);
      if (!target) break;
      const bool meets_table =
          index > 0 && std::ranges::binary_search(findings.tables, LinkAddress{position});
      // A check may be wider than its table, where the compiler knows that the last cases cannot happen.
      if (meets_table && (!dispatch.bounds.checked || dispatch.target.constant != 0)) break;
      if (!is_plausible(*target) && (!dispatch.bounds.checked || graph_.instruction_at(*target))) break;
      std::set<LinkAddress>& targets = connections.jump_targets[dispatch.jump];
      if (contains(function_, *target) && targets.insert(*target).second) findings.found_new_targets = true;
    }
  }

  const Code& code_;
  const binary::Function& function_;
  const Graph& graph_;
  Slicer slicer_;
  std::vector<std::uint32_t> path_;
  std::vector<Dispatch> dispatches_;
  std::map<std::uint64_t, Bounds> checked_tables_;  // By start.
  std::uint64_t entries_left_ = max_entries_per_function;
};

}  // namespace

JumpFindings resolve_jumps(const Code& code, const binary::Function& function, const Graph& graph,
                           Connections& connections) {
  Resolver resolver(code, function, graph);
  for (BlockId block = 0; block < graph.blocks.size(); ++block)
    if (graph.last_instruction_of(block).control == isa::Control::indirect_jump) resolver.trace(block);
  return resolver.read(connections);
}

}  // namespace loopglass::flow
