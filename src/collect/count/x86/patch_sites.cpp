// Only calls and patches run in the original code. Even so, a patch avoids covering the start of a block, and
// a tripwire replaces just one instruction: then the original still works if a way into it was missed.
#include "collect/count/x86/patch_sites.h"

#include <algorithm>
#include <ranges>

#include "collect/count/x86/probes.h"
#include "support/error.h"

namespace loopglass::count::x86 {
namespace {

using isa::Control;

constexpr std::uint64_t short_jump_bytes = 2;
constexpr std::uint64_t max_padding_bytes = 32;

enum class Use : std::uint8_t {
  reserved,  // By a patch, or because it may be data.
  movable_call,
  code,
  dead,  // The rest of a sub-block, behind a patch.
  padding,
};

struct Cell {
  Use use = Use::reserved;
  bool starts_sub_block = false;
  bool is_landing = false;  // Control may arrive from other code, so no patch may run across it.
};

/// A bold patch may cover the start of a sub-block, or take the bytes of a call.
enum class Manner : std::uint8_t { careful, bold };

class SiteFinder {
 public:
  SiteFinder(const binary::Module& module, const FunctionAnalysis& analysis)
      : module_(module), analysis_(analysis) {
    for (const AddressRange& range : analysis.function->ranges) {
      found_.extents.push_back(range);
      cells_.emplace_back(range.size() + max_padding_bytes);
    }
    for (const SubBlock& sub_block : analysis.network.sub_blocks) map_sub_block(sub_block);
    for (const SubBlock& sub_block : analysis.network.sub_blocks)
      map_padding_after(analysis.instruction(sub_block.last));
  }

  PatchSites find() {
    std::vector<std::uint32_t> short_of_room;
    for (const SubBlock& sub_block : analysis_.network.sub_blocks) {
      if (sub_block.entry_kind == EntryKind::none) continue;
      if (claim_entry(sub_block.first) == jump_bytes)
        found_.sites.push_back({sub_block.first});
      else
        short_of_room.push_back(sub_block.first);
    }
    for (const std::uint32_t instruction : short_of_room) relay_entry(instruction);
    for (const SubBlock& sub_block : analysis_.network.sub_blocks)
      if (sub_block.entry_kind == EntryKind::none && sub_block.reached) add_tripwire(sub_block);
    return std::move(found_);
  }

 private:
  /// Ranges come before the room for padding, which may overlap the next of them.
  Cell& cell(LinkAddress address) {
    for (const std::uint64_t slack : {std::uint64_t{0}, max_padding_bytes}) {
      for (std::size_t i = 0; i < cells_.size(); ++i) {
        const AddressRange& range = analysis_.function->ranges[i];
        if (range.begin <= address && address < range.end + slack) return cells_[i][address - range.begin];
      }
    }
    return nowhere_ = {};
  }

  void mark(LinkAddress address, std::uint64_t bytes, Use use) {
    for (std::uint64_t i = 0; i < bytes; ++i) cell(address + i).use = use;
  }

  void map_sub_block(const SubBlock& sub_block) {
    Cell& start = cell(analysis_.address_of(sub_block));
    start.starts_sub_block = true;
    start.is_landing |= sub_block.entry_kind != EntryKind::none;
    if (!sub_block.reached) return;
    const isa::Instruction& last = analysis_.instruction(sub_block.last);
    mark(analysis_.address_of(sub_block), last.end() - analysis_.address_of(sub_block), Use::code);
    if (!last.is_call()) return;
    mark(last.address, last.bytes.size(),
         is_movable_call(analysis_.encodings[sub_block.last]) ? Use::movable_call : Use::reserved);
    cell(last.end()).is_landing = true;  // Even if it is believed never to return.
  }

  void map_padding_after(const isa::Instruction& last) {
    if (last.control != Control::jump && last.control != Control::ret &&
        last.control != Control::indirect_jump)
      return;
    LinkAddress end = last.end();
    for (;;) {
      const auto encoding = read_encoding(module_.bytes_at(end), end);
      const binary::Function* owner = module_.function_at(end);
      // A jump table that was not read may lead to a no-op.
      const bool may_run = owner && (owner != analysis_.function || analysis_.flow.graph.has_unresolved_jump);
      if (!encoding || !encoding->is_padding || may_run) break;
      if (cell(end).use != Use::reserved || end + encoding->length - last.end() > max_padding_bytes) break;
      mark(end, encoding->length, Use::padding);
      cell(end).starts_sub_block = false;
      end = end + encoding->length;
    }
    for (AddressRange& extent : found_.extents)
      if (extent.contains(last.address)) extent.end = std::max(extent.end, end);
  }

  /// Whether the bytes from `skipped` up to `bytes` may join a patch at `address`.
  bool has_room(LinkAddress address, std::uint64_t bytes, Manner manner, std::uint64_t skipped = 0) {
    for (std::uint64_t i = skipped; i < bytes; ++i) {
      const Cell& next = cell(address + i);
      if (next.use == Use::reserved || (i > 0 && next.is_landing)) return false;
      if (manner == Manner::careful && (next.use == Use::movable_call || (i > 0 && next.starts_sub_block)))
        return false;
    }
    return true;
  }

  void take(LinkAddress address, std::uint64_t bytes) {
    for (std::uint64_t i = 0; i < bytes; ++i) {
      if (cell(address + i).use == Use::movable_call)
        move_call(*analysis_.flow.graph.instruction_at(address + i));
      cell(address + i).use = Use::reserved;
    }
    for (LinkAddress rest = address + bytes; cell(rest).use == Use::code && !cell(rest).starts_sub_block;
         rest = rest + 1)
      cell(rest).use = Use::dead;
  }

  void move_call(std::uint32_t index) {
    found_.moved_calls.insert(index);
    mark(analysis_.instruction(index).address, analysis_.instruction(index).bytes.size(), Use::code);
  }

  [[noreturn]] static void refuse(LinkAddress address) {
    fail("It has no room for a jump to the counting code at {:#x}.", address.value);
  }

  /// Returns the number of bytes that it got.
  std::uint64_t claim_entry(std::uint32_t instruction) {
    const LinkAddress address = analysis_.instruction(instruction).address;
    for (const Manner manner : {Manner::careful, Manner::bold}) {
      for (const std::uint64_t bytes : {jump_bytes, short_jump_bytes}) {
        if (!has_room(address, bytes, manner)) continue;
        take(address, bytes);
        return bytes;
      }
    }
    refuse(address);
  }

  static AddressRange reach_of_short_jump(LinkAddress address) {
    const LinkAddress end = address + short_jump_bytes;
    return {end - std::min<std::uint64_t>(128, end.value), end + 128};
  }

  /// Takes room for a jump from bytes of the use `least` or a later one.
  std::optional<LinkAddress> take_relay(AddressRange reach, Use least) {
    std::uint64_t run = 0;
    for (LinkAddress next = reach.begin; next < reach.end + jump_bytes - 1; next = next + 1) {
      run = cell(next).use >= least ? run + 1 : 0;
      if (run < jump_bytes) continue;
      take(next + 1 - jump_bytes, jump_bytes);
      return next + 1 - jump_bytes;
    }
    return std::nullopt;
  }

  /// The instructions that start in the range.
  auto instructions_in(AddressRange range) const {
    const auto& all = analysis_.flow.graph.instructions;
    const auto index_at = [&](LinkAddress address) -> std::uint32_t {
      return std::ranges::lower_bound(all, address, {}, &isa::Instruction::address) - all.begin();
    };
    return std::views::iota(index_at(range.begin), index_at(range.end));
  }

  /// The code behind a tripwire is dead, so one in a long sub-block makes room.
  std::optional<LinkAddress> take_relay_behind_tripwire(AddressRange reach) {
    for (const std::uint32_t index : instructions_in({reach.begin, reach.end - jump_bytes})) {
      const LinkAddress address = analysis_.instruction(index).address;
      if (!has_room(address, 2 * jump_bytes, Manner::careful)) continue;
      take(address, 2 * jump_bytes);
      found_.sites.push_back({index, true});
      return address + jump_bytes;
    }
    return std::nullopt;
  }

  std::optional<LinkAddress> take_relay_from_call(AddressRange reach) {
    for (const std::uint32_t index : instructions_in(reach)) {
      const LinkAddress address = analysis_.instruction(index).address;
      if (cell(address).use != Use::movable_call || !has_room(address, jump_bytes, Manner::bold)) continue;
      take(address, jump_bytes);
      return address;
    }
    return std::nullopt;
  }

  /// From the safest and fastest way to the last resort.
  void relay_entry(std::uint32_t instruction) {
    const LinkAddress address = analysis_.instruction(instruction).address;
    const AddressRange reach = reach_of_short_jump(address);
    std::optional<LinkAddress> relay = take_relay(reach, Use::padding);
    if (!relay) relay = take_relay(reach, Use::dead);
    if (!relay) relay = take_relay_behind_tripwire(reach);
    if (!relay && has_room(address, jump_bytes, Manner::bold, short_jump_bytes)) {
      take(address, jump_bytes);
    } else if (!relay) {
      relay = take_relay_from_call(reach);
      if (!relay) refuse(address);
    }
    found_.sites.push_back({instruction, false, relay});
  }

  void add_tripwire(const SubBlock& sub_block) {
    for (const std::uint64_t bytes : {jump_bytes, short_jump_bytes}) {
      for (std::uint32_t i = sub_block.first; i <= sub_block.last; ++i) {
        const isa::Instruction& instruction = analysis_.instruction(i);
        if (instruction.bytes.size() < bytes || cell(instruction.address).use != Use::code) continue;
        std::optional<LinkAddress> relay;
        if (bytes == short_jump_bytes) {
          relay = take_relay(reach_of_short_jump(instruction.address), Use::padding);
          if (!relay) return;
        }
        // What follows stays as it is, for a missed way in that leads there.
        mark(instruction.address, instruction.bytes.size(), Use::reserved);
        found_.sites.push_back({i, true, relay});
        return;
      }
    }
  }

  const binary::Module& module_;
  const FunctionAnalysis& analysis_;
  std::vector<std::vector<Cell>> cells_;  // By range, then by byte.
  Cell nowhere_;
  PatchSites found_;
};

}  // namespace

PatchSites find_patch_sites(const binary::Module& module, const FunctionAnalysis& analysis) {
  return SiteFinder(module, analysis).find();
}

}  // namespace loopglass::count::x86
