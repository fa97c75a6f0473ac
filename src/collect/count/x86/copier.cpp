#include "collect/count/x86/copier.h"

#include <algorithm>

#include "collect/count/x86/counter_choice.h"
#include "collect/count/x86/probes.h"

namespace loopglass::count::x86 {
namespace {

using agent::counter::Patch;
using agent::counter::PatchKind;
using isa::Control;

constexpr std::uint32_t cache_line_bytes = 64;
constexpr std::uint32_t fetch_bytes = 32;

/// `loop` and `jrcxz` have no long form.
bool has_short_form_only(const Encoding& branch) { return (branch.opcode & 0xFC) == 0xE0; }

class Copier {
 public:
  Copier(Assembler& code, const Survey& survey, const PatchSites& sites, const Callees& callees)
      : code_(code),
        survey_(survey),
        routes_(survey.routes),
        sites_(sites),
        callees_(callees),
        tops_(new_labels(routes_.pieces.size())),
        doors_(new_labels(routes_.pieces.size())),
        instructions_(new_labels(survey.encodings.size())),
        stray_routine_(code.new_label()) {
    doors_[routes_.piece_of(survey.entry_piece().first)] = callees.at(survey.function->entry).door;
  }

  std::vector<Patch> copy(CounterId strays) {
    code_.align(fetch_bytes);
    for (PieceId id = 0; id < routes_.pieces.size(); ++id) emit_piece(id);
    code_.emit_deferred();
    code_.bind(stray_routine_);
    emit_counting_routine(code_, strays);

    std::vector<Patch> patches;
    for (const PatchSite& site : sites_.sites) add_patches(site, patches);
    return patches;
  }

 private:
  std::vector<Label> new_labels(std::size_t count) {
    std::vector<Label> labels(count);
    std::ranges::generate(labels, [&] { return code_.new_label(); });
    return labels;
  }

  bool is_counted(ArcId arc) const { return routes_.arcs[arc].counter != no_counter; }

  void count(ArcId arc) {
    if (is_counted(arc)) emit_increment(code_, routes_.arcs[arc].counter, survey_.live_on_arc[arc]);
  }

  Destination destination_of(ArcId arc, LinkAddress original) const {
    if (const auto piece = routes_.destination_of(arc)) return tops_[*piece];
    return original;
  }

  /// The slab can change hands only in code that is not counted.
  bool arrives_with_own_slab(PieceId id) const {
    if (id == 0 || routes_.pieces[id].door != Door::by_call) return false;
    const isa::Instruction& before = survey_.instruction(routes_.pieces[id - 1].last);
    const flow::Block& block = survey_.flow.graph.blocks[routes_.pieces[id].block];
    if (before.control != Control::call || block.first == routes_.pieces[id].first) return false;
    const auto callee = callees_.find(before.target);
    return callee != callees_.end() && callee->second.returns_with_own_slab;
  }

  void emit_door(PieceId id) {
    const Piece& piece = routes_.pieces[id];
    const CounterId counter = routes_.arcs[*piece.entrance].counter;
    const Flags live = survey_.live_before[piece.first];
    code_.bind(doors_[id]);
    if (arrives_with_own_slab(id))
      emit_increment(code_, counter, live);
    else
      emit_claim_and_increment(code_, counter, live, piece.door == Door::by_call);
  }

  /// A small loop runs slower across the end of a cache line.
  void align_loop(const Piece& piece) {
    const std::uint64_t bytes = survey_.instruction(piece.last).end() - survey_.address_of(piece);
    if (bytes <= cache_line_bytes && code_.size() % cache_line_bytes + bytes > cache_line_bytes)
      code_.align(cache_line_bytes);
  }

  void emit_piece(PieceId id) {
    const Piece& piece = routes_.pieces[id];
    const CounterId counter = routes_.arcs[piece.body].counter;
    const std::optional<Induction> induction = find_induction(survey_, id);
    if (piece.entrance) emit_door(id);
    code_.bind(tops_[id]);
    if (induction) {
      emit_subtract_register(code_, counter, induction->reg);
      align_loop(piece);
    }
    const std::uint32_t counted_at = cheap_place_in(survey_, piece).value_or(piece.first);
    for (std::uint32_t i = piece.first; i <= piece.last; ++i) {
      if (i == counted_at && counter != no_counter && !induction)
        emit_increment(code_, counter, survey_.live_before[i]);
      code_.bind(instructions_[i]);
      if (survey_.instruction(i).control == Control::next) copy_instruction(i);
    }
    if (induction) {
      emit_branch(piece.last, instructions_[piece.first]);
      emit_add_register(code_, counter, induction->reg);
      fall_through(id);
    } else {
      emit_exits(id);
    }
  }

  void copy_instruction(std::uint32_t index) {
    code_.relocate(survey_.instruction(index).bytes, survey_.encodings[index]);
  }

  void emit_exits(PieceId id) {
    const Piece& piece = routes_.pieces[id];
    const isa::Instruction& last = survey_.instruction(piece.last);
    switch (last.control) {
      case Control::next: return fall_through(id);
      case Control::jump: return follow(*piece.taken, last.target);
      case Control::branch:
        emit_branch(piece.last, is_counted(*piece.taken)
                                    ? code_.defer([&] { follow(*piece.taken, last.target); })
                                    : destination_of(*piece.taken, last.target));
        return fall_through(id);
      case Control::call:
      case Control::indirect_call:
        count(*piece.onward);
        if (sites_.moved_calls.contains(piece.last))
          return emit_call_from_copy(code_, last, survey_.encodings[piece.last]);
        return code_.jump(last.address);
      case Control::indirect_jump: return emit_indirect_jump(piece);
      case Control::ret:
      case Control::trap:
        count(*piece.onward);
        copy_instruction(piece.last);
        if (last.control == Control::trap) code_.jump(last.end());  // A handler may carry on.
    }
  }

  void follow(ArcId arc, LinkAddress original) {
    count(arc);
    code_.jump(destination_of(arc, original));
  }

  void fall_through(PieceId id) {
    const Piece& piece = routes_.pieces[id];
    const bool is_adjacent =
        routes_.destination_of(*piece.onward) == id + 1 && !routes_.pieces[id + 1].entrance;
    if (is_adjacent)
      count(*piece.onward);
    else
      follow(*piece.onward, survey_.instruction(piece.last).end());
  }

  void emit_branch(std::uint32_t index, Destination destination) {
    const Encoding& encoding = survey_.encodings[index];
    if (!has_short_form_only(encoding)) return code_.branch(encoding.opcode & 0x0F, destination);
    code_.emit(survey_.instruction(index).bytes.first(encoding.length - 1));
    code_.emit({2, 0xEB, jump_bytes, 0xE9});  // To a long jump, which the other way skips.
    code_.emit_displacement(destination);
  }

  void emit_indirect_jump(const Piece& piece) {
    std::map<std::uint32_t, Label> arrivals;  // By instruction.
    for (const ArcId arc : piece.switched) {
      arrivals[routes_.pieces[*routes_.destination_of(arc)].first] = code_.defer([this, arc] {
        emit_arrival(code_);
        follow(arc, {});
      });
    }
    const Label elsewhere = code_.new_label();
    std::vector<JumpTable> tables;
    tables.reserve(survey_.function->ranges.size());
    for (const AddressRange& range : survey_.function->ranges)
      tables.push_back({range, code_.defer([=, this] { emit_table(range, arrivals, elsewhere); })});
    const bool is_resolved = !survey_.flow.graph.blocks[piece.block].successors.empty();
    emit_lookup(code_, survey_.instruction(piece.last), survey_.encodings[piece.last], tables, elsewhere,
                is_resolved ? survey_.live_before[piece.last] : status_flags);
    code_.bind(elsewhere);
    emit_arrival(code_);
    count(*piece.onward);
    copy_instruction(piece.last);
  }

  void emit_table(AddressRange range, const std::map<std::uint32_t, Label>& arrivals, Label elsewhere) {
    const Label table = code_.new_label();
    code_.bind(table);
    for (LinkAddress address = range.begin; address < range.end; address = address + 1) {
      const auto index = survey_.flow.graph.instruction_at(address);
      if (!index || survey_.instruction(*index).address != address)
        code_.emit_distance(table, elsewhere);
      else
        code_.emit_distance(table, arrivals.contains(*index) ? arrivals.at(*index) : stray_arrival(*index));
    }
  }

  Label stray_arrival(std::uint32_t index) {
    const auto [found, is_new] = stray_arrivals_.try_emplace(index);
    if (is_new) {
      found->second = code_.defer([this, index] {
        emit_arrival(code_);
        emit_stray(index);
      });
    }
    return found->second;
  }

  void emit_stray(std::uint32_t index) {
    emit_call_of_routine(code_, stray_routine_);
    code_.jump(instructions_[index]);
  }

  void add_patches(const PatchSite& site, std::vector<Patch>& patches) {
    const std::uint32_t target =
        site.is_tripwire ? code_.size() : code_.offset_of(doors_[routes_.piece_of(site.instruction)]);
    if (site.is_tripwire) emit_stray(site.instruction);
    const LinkAddress address = survey_.instruction(site.instruction).address;
    if (site.relay) patches.push_back({address.value, site.relay->value, PatchKind::short_jump});
    patches.push_back({site.relay.value_or(address).value, target, PatchKind::jump});
  }

  Assembler& code_;
  const Survey& survey_;
  const Routes& routes_;
  const PatchSites& sites_;
  const Callees& callees_;
  std::vector<Label> tops_;  // By piece.
  std::vector<Label> doors_;
  std::vector<Label> instructions_;
  Label stray_routine_;
  std::map<std::uint32_t, Label> stray_arrivals_;  // By instruction.
};

}  // namespace

Callee declare_callee(Assembler& code, const Survey& survey) {
  const auto jumps_out = [&](const Piece& piece) {
    const isa::Instruction& last = survey.instruction(piece.last);
    if (last.is_call() || last.control == Control::ret) return false;
    const auto leads_out = [&](std::optional<ArcId> arc) {
      return arc && !survey.routes.destination_of(*arc);
    };
    return piece.reached && (leads_out(piece.taken) || leads_out(piece.onward));
  };
  return {code.new_label(), std::ranges::none_of(survey.routes.pieces, jumps_out)};
}

std::vector<Patch> copy_function(Assembler& code, const Survey& survey, const PatchSites& sites,
                                 CounterId strays, const Callees& callees) {
  return Copier(code, survey, sites, callees).copy(strays);
}

}  // namespace loopglass::count::x86
