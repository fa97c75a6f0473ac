#include "analysis/dataflow/dependences.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "analysis/dataflow/streams.h"

namespace loopglass::dataflow {
namespace {

using isa::Operation;

/// A set of the places whose values come from the iteration before, a bit each.
using Places = std::uint64_t;
constexpr std::size_t most_places = 62;
constexpr Places loaded_data = Places{1} << 63;
constexpr Places other_change = Places{1} << 62;  // Calls, nested loops, and places beyond the last bit.

/// Beyond this distance, a recurrence through an array leaves room for a vector.
constexpr unsigned longest_recurrence = 3;

/// What was done to a value on its way. A reduction does one of the first four, and nothing else.
enum Step : std::uint8_t { summed, multiplied, selected, combined, transformed, copied };

Step step_of(Operation operation) {
  switch (operation) {
    case Operation::move:
    case Operation::shuffle:
    case Operation::broadcast: return copied;
    case Operation::add:
    case Operation::address:
    case Operation::fused_multiply_add: return summed;
    case Operation::multiply: return multiplied;
    case Operation::min_max:
    case Operation::compare:
    case Operation::select: return selected;
    case Operation::logic: return combined;
    default: return transformed;
  }
}

/// These read their destination only to keep the lanes that they do not compute.
bool merges_into_destination(Operation operation) {
  return operation == Operation::convert || operation == Operation::square_root ||
         operation == Operation::reciprocal || operation == Operation::gather;
}

struct Origin {
  Places places = 0;
  std::array<Places, copied> by_step{};
  Places floating = 0;  // Those that went through rounding arithmetic.

  void add(const Origin& input, Step step) {
    if (step != selected && step != copied) by_step[transformed] |= places & input.places;  // Used twice.
    for (std::size_t i = 0; i < by_step.size(); ++i) by_step[i] |= input.by_step[i];
    if (step != copied) by_step[step] |= input.places;
    places |= input.places;
    floating |= input.floating;
  }
};

class Tracer {
 public:
  Tracer(flow::Route path, std::span<const flow::AccessMotion> motions, const isa::Convention& convention)
      : convention_(convention) {
    for (const isa::Instruction* instruction : path.instructions) unread_ |= instruction->writes;
    unread_.erase(convention.stack_pointer);
    for (const flow::AccessMotion& motion : motions)
      if (path.instructions[motion.position]->access->stores && !motion.is_indirect)
        stores_.push_back({&motion, path.instructions[motion.position]->access->size_bytes});
  }

  void run(const isa::Instruction& instruction, const flow::AccessMotion* motion, double weight,
           Dependences& found) {
    if (instruction.is_call()) return call(instruction);
    if (instruction.operation == Operation::stack) return;
    const Origin loaded =
        motion != nullptr && instruction.access->loads ? load(*instruction.access, *motion) : Origin{};
    if (instruction.operation == Operation::divide &&
        (instruction.key_source == isa::no_register ? loaded : read(instruction.key_source)).places == 0)
      found.invariant_divisions.insert(instruction.address);
    const Origin result = compute(instruction, motion != nullptr, loaded);
    if (instruction.control == isa::Control::branch || instruction.control == isa::Control::indirect_jump) {
      escaped_ |= result.places;
      if ((result.places & loaded_data) != 0) found.data_branches += weight;
    }
    write_registers(instruction, result);
    if (motion != nullptr && instruction.access->stores) store(*instruction.access, *motion, result);
  }

  void forget(isa::RegisterSet registers) {
    registers.for_each([&](isa::Register reg) { write(reg, {.places = other_change}); });
  }

  void conclude(Dependences& found) const {
    std::array<Places, most_places> ancestors{};
    for (std::size_t i = 0; i < place_count_; ++i) ancestors[i] = places_[i].end->places & ~(Places{1} << i);
    for (std::size_t via = 0; via < place_count_; ++via)
      for (std::size_t i = 0; i < place_count_; ++i)
        if ((ancestors[i] >> via & 1) != 0) ancestors[i] |= ancestors[via];
    for (std::size_t i = 0; i < place_count_; ++i) {
      const bool is_in_a_cycle = (ancestors[i] >> i & 1) != 0;
      found.carried = std::max(found.carried, is_in_a_cycle ? Carried::recurrence : classify(i));
    }
  }

 private:
  struct Store {
    const flow::AccessMotion* motion;
    std::uint16_t size_bytes;
    Origin value{};
    bool has_value = false;
  };
  struct Place {
    const Origin* end = nullptr;  // Where its value for the next iteration will be.
    bool is_array = false;
  };

  Carried classify(std::size_t place) const {
    const Places self = Places{1} << place;
    const Origin& end = *places_[place].end;
    if ((end.places & self) == 0) return Carried::nothing;
    const auto steps =
        std::ranges::count_if(end.by_step, [&](Places places) { return (places & self) != 0; });
    if (steps == 0) return Carried::nothing;
    if (steps > 1 || (end.by_step[transformed] & self) != 0 || places_[place].is_array)
      return Carried::recurrence;
    const bool is_floating = (end.floating & self) != 0;
    const bool is_induction = end.places == self && (end.by_step[summed] & self) != 0;
    if (is_induction && !is_floating) return Carried::nothing;
    if (!is_induction && (escaped_ & self) != 0 && (end.by_step[selected] & self) == 0)
      return Carried::recurrence;
    return is_floating ? Carried::floating_reduction : Carried::integer_reduction;
  }

  Origin new_place(const Origin& end, bool is_array) {
    if (place_count_ == most_places) return {.places = other_change};
    places_[place_count_] = {&end, is_array};
    return {.places = Places{1} << place_count_++};
  }

  const Origin& read(isa::Register reg) {
    if (unread_.contains(reg)) write(reg, new_place(registers_[reg], false));
    return registers_[reg];
  }

  void write(isa::Register reg, const Origin& origin) {
    registers_[reg] = origin;
    unread_.erase(reg);
  }

  Origin address_of(const isa::Access& access) {
    Origin address;
    for (const isa::Register reg : {access.base, access.index})
      if (reg < isa::register_count) address.add(read(reg), transformed);
    return address;
  }

  /// The last store of an iteration whose bytes `motion` reads `distance` iterations later.
  Store* store_read_by(const isa::Access& access, const flow::AccessMotion& motion, unsigned distance) {
    const flow::Value address = motion.address + motion.step * flow::known(distance);
    for (auto store = stores_.rbegin(); store != stores_.rend(); ++store) {
      const flow::Value offset = address - store->motion->address;
      if (offset.is_known() && share_bytes(offset.as_signed(), access.size_bytes, store->size_bytes) &&
          store->motion->step == motion.step && (distance > 0 || store->motion->position < motion.position))
        return &*store;
    }
    return nullptr;
  }

  Origin load(const isa::Access& access, const flow::AccessMotion& motion) {
    if (motion.is_fixed()) {
      if (const Store* earlier = store_read_by(access, motion, 0)) return earlier->value;
      Store* later = store_read_by(access, motion, 1);
      if (later == nullptr) return {};
      if (!std::exchange(later->has_value, true)) later->value = new_place(later->value, false);
      return later->value;
    }
    Origin origin = address_of(access);
    origin.places |= loaded_data;
    if (motion.is_indirect) return origin;
    for (unsigned distance = 0; distance <= longest_recurrence; ++distance)
      if (const Store* store = store_read_by(access, motion, distance)) {
        origin.add(distance == 0 ? store->value : new_place(store->value, true), copied);
        break;
      }
    return origin;
  }

  void store(const isa::Access& access, const flow::AccessMotion& motion, const Origin& value) {
    if (!motion.is_fixed()) escaped_ |= value.places | address_of(access).places;
    const auto entry = std::ranges::lower_bound(stores_, &motion, {}, &Store::motion);
    if (entry != stores_.end() && entry->motion == &motion) entry->value = value;
  }

  Origin compute(const isa::Instruction& instruction, bool touches_memory, const Origin& loaded) {
    isa::RegisterSet sources = instruction.reads;
    if (touches_memory) {
      sources.erase(instruction.access->base);
      sources.erase(instruction.access->index);
    }
    unsigned inputs = touches_memory && instruction.access->loads ? 1 : 0;
    sources.for_each([&](isa::Register) { ++inputs; });
    if (inputs > 1 && merges_into_destination(instruction.operation))
      instruction.writes.for_each([&](isa::Register reg) { sources.erase(reg); });

    const Step step = step_in(instruction, inputs);
    const bool is_fused = instruction.operation == Operation::fused_multiply_add;
    const auto step_for = [&](isa::Register reg) {
      return is_fused && reg != instruction.key_source ? transformed : step;
    };
    Origin result;
    if (loaded.places != 0) result.add(loaded, step_for(isa::no_register));
    sources.for_each([&](isa::Register reg) { result.add(read(reg), step_for(reg)); });
    if (instruction.domain == isa::Domain::floating && step != copied) result.floating = result.places;
    return result;
  }

  static Step step_in(const isa::Instruction& instruction, unsigned inputs) {
    const Step step = step_of(instruction.operation);
    const bool is_own_operand = inputs == 1 && instruction.domain != isa::Domain::general;  // x * x, x + x
    if (is_own_operand && (step == summed || step == multiplied)) return transformed;
    return instruction.operation == Operation::convert && !instruction.assignments().empty() ? copied : step;
  }

  /// An address that an access steps, as AArch64's do, owes nothing to the data.
  void write_registers(const isa::Instruction& instruction, const Origin& result) {
    const isa::Register base = stepped_base(instruction);
    instruction.writes.for_each([&](isa::Register reg) {
      if (reg != base) return write(reg, result);
      Origin stepped;
      stepped.add(read(reg), summed);
      write(reg, stepped);
    });
  }

  /// Only the first floating argument is taken to reach the result: the other registers hold leftovers.
  void call(const isa::Instruction& instruction) {
    Origin result{.places = other_change};
    result.add(read(isa::first_vector_register), transformed);
    const isa::RegisterSet changed = convention_.clobbered_by(instruction);
    forget(changed);
    if (changed.contains(isa::first_vector_register)) write(isa::first_vector_register, result);
  }

  const isa::Convention& convention_;
  std::array<Origin, isa::register_count> registers_;
  isa::RegisterSet unread_;  // Changed by the path, and still holding the last iteration's value.
  std::vector<Store> stores_;
  std::array<Place, most_places> places_;
  std::size_t place_count_ = 0;
  Places escaped_ = 0;  // Those whose running value is stored, makes an address or decides a branch.
};

}  // namespace

void add_dependences(flow::Route path, std::span<const flow::AccessMotion> motions,
                     const isa::Convention& convention, double weight, Dependences& found) {
  Tracer tracer(path, motions, convention);
  auto motion = motions.begin();
  flow::walk(
      path, 0, path.instructions.size(),
      [&](const flow::Clobber& clobber) { tracer.forget(clobber.registers); },
      [&](std::uint32_t position) {
        const bool has_motion = motion != motions.end() && motion->position == position;
        tracer.run(*path.instructions[position], has_motion ? &*motion++ : nullptr, weight, found);
      });
  tracer.conclude(found);
}

}  // namespace loopglass::dataflow
